#include "benchmarks/speed.h"

#include <array>
#include <cmath>
#include <format>

#include <nlohmann/json.hpp>

#include "datasets/dataset.h"
#include "datasets/kernels/kernel.h"
#include "env/environment.h"
#include "service/client/clang.h"
#include "service/client/installation.h"
#include "service/support/text.h"

namespace passgym {
namespace {

using Json = nlohmann::ordered_json;
using Episode = std::vector<int>;

// Remembered episodes take microseconds, so they are timed several times over.
constexpr int kRepeats = 20;

struct Workload {
  EnvironmentOptions environment;
  std::string actions;
  std::string python;
  std::shared_ptr<const Unit> unit;
  std::vector<std::string> steps;  // Of each action.
  std::vector<Episode> episodes;
  std::string llvm;
};

double SecondsSince(Clock::time_point start) { return Seconds(Clock::now() - start).count(); }

std::string Output(const std::vector<std::string>& argv, std::string_view input) {
  RunResult result = RunProcess(argv, {.input = input, .timeout = std::chrono::hours(1)});
  if (result.status.ok()) return std::move(result.out);
  throw Error(std::format("{} failed ({})\n{}", argv[0], result.status.Describe(), result.err));
}

void Play(Environment& environment, const Episode& episode) {
  for (const int action : episode) {
    if (const auto failure = environment.Step({&action, 1}).failure)
      throw CompilerFailure(*failure);
  }
}

// Each of these returns the seconds that all the workload's episodes take.

double TimeOpt(const Workload& workload) {
  std::vector<std::string> command = {Clang::Find().ToolPath("opt"), "-discard-value-names"};
  Append(command, workload.unit->opt_args);
  command.emplace_back();
  const Clock::time_point start = Clock::now();
  for (const Episode& episode : workload.episodes) {
    std::string bitcode = workload.unit->bitcode;
    for (const int action : episode) {
      command.back() = "-passes=" + workload.steps[action];
      bitcode = Output(command, bitcode);
    }
  }
  return SecondsSince(start);
}

double TimeFloor(const Workload& workload) {
  Json request = {
      {"bitcode", Json::binary({workload.unit->bitcode.begin(), workload.unit->bitcode.end()})},
      {"cc1_args", workload.unit->cc1_args},
      {"baseline", workload.unit->baseline},
      {"steps", workload.steps},
      {"episodes", workload.episodes}};
  std::string input;
  Json::to_cbor(request, input);
  return std::stod(Output({InstalledFile("bin/passgym-floor")}, input));
}

double TimeUncached(const Workload& workload) {
  EnvironmentOptions options = workload.environment;
  options.service.cache_mb = 0;
  Environment environment(options);
  double seconds = 0;
  for (const Episode& episode : workload.episodes) {
    environment.Reset();
    environment.BaselineCost();
    const Clock::time_point start = Clock::now();
    Play(environment, episode);
    seconds += SecondsSince(start);
  }
  return seconds;
}

double TimeRepeated(const Workload& workload) {
  Environment environment(workload.environment);
  const auto play_all = [&] {
    for (const Episode& episode : workload.episodes) {
      environment.Reset();
      Play(environment, episode);
    }
  };
  play_all();
  const Clock::time_point start = Clock::now();
  for (int i = 0; i < kRepeats; ++i) play_all();
  return SecondsSince(start) / kRepeats;
}

template <bool Repeated>
double TimePython(const Workload& workload) {
  const Json request = {{"dataset", workload.unit->program.name},
                        {"flags", workload.environment.flags},
                        {"actions", workload.actions},
                        {"episodes", workload.episodes},
                        {"repeats", Repeated ? kRepeats : 0}};
  return std::stod(Output({workload.python, "-m", "passgym._speed"}, request.dump()));
}

struct Route {
  const char* name;
  const char* description;
  bool needs_python;
  double (*time)(const Workload&);
};

// The first two are what the others are compared with.
constexpr auto kRoutes = std::to_array<Route>({
    {"opt", "one opt process per step", false, TimeOpt},
    {"floor", "bare LLVM in process", false, TimeFloor},
    {"cpp_uncached", "passgym from C++, cache off", false, TimeUncached},
    {"cpp_repeated", "passgym from C++, episode repeated", false, TimeRepeated},
    {"python_uncached", "passgym from Python, cache off", true, TimePython<false>},
    {"python_repeated", "passgym from Python, episode repeated", true, TimePython<true>},
});

Workload MakeWorkload(const SpeedOptions& options, const std::string& program, Rng& rng) {
  Workload workload{.environment = {.objective = "instcount",
                                    .dataset = {program},
                                    .flags = options.flags,
                                    .actions = ReadActions(options.actions)},
                    .actions = options.actions};
  Environment environment(workload.environment);
  environment.Reset({}, FindProgram(program, options.flags));
  workload.unit = environment.session().unit();
  for (const Action& action : environment.actions()) {
    workload.steps.push_back(environment.problem().StepFor(action));
  }
  workload.llvm = environment.session().service()->LlvmVersion();
  workload.episodes.assign(options.episodes, Episode(workload.environment.horizon));
  for (Episode& episode : workload.episodes) {
    for (int& action : episode) action = static_cast<int>(rng.Below(workload.steps.size()));
  }
  return workload;
}

std::string FindPython(const std::string& name) {
  const std::optional<std::string> python = FindExecutable(name);
  if (python && RunProcess({*python, "-c", "import passgym"}).status.ok()) return *python;
  throw ToolchainError(name + " cannot import passgym; choose another Python, or leave it out");
}

double GeometricMean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

}  // namespace

std::vector<std::string> ProgramsOrKernels(std::vector<std::string> programs) {
  if (!programs.empty()) return programs;
  for (const KernelFamily& family : KernelFamilies()) {
    programs.push_back(std::format("dataset://kernels-v0/{}/0", family.name));
  }
  return programs;
}

SpeedReport BenchmarkSpeed(const SpeedOptions& options) {
  if (options.episodes < 1) throw InputError("there must be at least one episode");
  SpeedReport report{.programs = ProgramsOrKernels(options.programs)};
  const std::string python = options.python.empty() ? "" : FindPython(options.python);
  Rng rng(options.seed);
  std::vector<Workload> workloads;
  for (const std::string& program : report.programs) {
    workloads.push_back(MakeWorkload(options, program, rng));
    workloads.back().python = python;
  }
  report.llvm = workloads.front().llvm;
  report.steps_per_program = options.episodes * workloads.front().environment.horizon;

  std::vector<Route> routes;
  for (const Route& route : kRoutes) {
    if (route.needs_python && options.python.empty()) continue;
    routes.push_back(route);
    report.rows.push_back({route.name, route.description});
  }
  // All routes for one program, then the next, so that a drifting machine affects them alike.
  double done = 0;
  for (const Workload& workload : workloads) {
    for (size_t i = 0; i < routes.size(); ++i) {
      report.rows[i].seconds_per_step_by_program.push_back(routes[i].time(workload) /
                                                           report.steps_per_program);
      done += 1.0 / static_cast<double>(workloads.size() * routes.size());
      if (options.on_progress) options.on_progress(done);
    }
  }
  for (SpeedRow& row : report.rows) {
    row.seconds_per_step = GeometricMean(row.seconds_per_step_by_program);
  }
  for (SpeedRow& row : report.rows) {
    row.speedup_over_opt = report.rows[0].seconds_per_step / row.seconds_per_step;
    row.time_over_floor = row.seconds_per_step / report.rows[1].seconds_per_step;
  }
  return report;
}

std::string SpeedReport::ToJson() const {
  Json json = {{"format_version", 1},
               {"llvm", llvm},
               {"programs", programs},
               {"steps_per_program", steps_per_program}};
  for (const SpeedRow& row : rows) {
    json["routes"][row.name] = {{"seconds_per_step", row.seconds_per_step},
                                {"speedup_over_opt", row.speedup_over_opt},
                                {"time_over_floor", row.time_over_floor},
                                {"seconds_per_step_by_program", row.seconds_per_step_by_program}};
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace passgym
