#include "search/comparing/runner.h"

#include <algorithm>
#include <format>
#include <map>
#include <mutex>
#include <set>

#include "base/cores.h"
#include "base/parallel.h"
#include "base/text.h"
#include "datasets/dataset.h"
#include "models/policy_file.h"
#include "search/comparing/failure_of.h"
#include "search/comparing/settings.h"
#include "search/comparing/store.h"
#include "search/follow_policy.h"
#include "search/policies.h"
#include "search/trace.h"

namespace passgym::search {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxRuns = 1'000'000;
constexpr int kLimitOfEndless = 14;
constexpr int kMaxLimit = 100'000;
constexpr uint64_t kMaxFirstSeed = uint64_t{1} << 32;

std::shared_ptr<const models::Policy> PolicyNamed(const std::string& name,
                                                  const std::string& objective) {
  if (base::Lowercase(name) == "policy") return DefaultPolicy(objective);
  if (!IsPolicyName(name)) {
    throw base::InputError(
        std::format("unknown strategy '{}'; choose from {}, policy, or give a policy's file", name,
                    base::Join(base::Names(Strategies()), ", ")));
  }
  std::shared_ptr<const models::Policy> policy = FindPolicy(name);
  CheckPolicySuits(*policy, env::FindObjective(objective));
  return policy;
}

std::vector<Contender> ContendersOf(const BenchmarkOptions& options) {
  std::vector<Contender> contenders = options.strategies;
  const std::vector<std::string> built_in = base::Names(Strategies());
  if (contenders.empty()) {
    for (const std::string& name : built_in) contenders.push_back({name});
  }
  std::set<std::string> seen;
  for (auto& [name, own, revision, pickle, policy] : contenders) {
    if (!own) name = std::string(base::Trim(name));
    const bool is_built_in = std::ranges::count(built_in, base::Lowercase(name)) > 0;
    if (!own && is_built_in) {
      name = base::Lowercase(name);
    } else if (!own) {
      policy = PolicyNamed(name, options.tune.job.objective);
      if (const std::string warning = LlvmWarning(*policy, service::Service().LlvmVersion());
          !warning.empty())
        options.on_note(warning);
      own = std::make_shared<PolicyStrategy>(policy);
      revision = base::Digest::Of(models::PolicyFileOf(*policy)).Hex();
    } else if (base::Trim(name).empty() || is_built_in) {
      throw base::InputError(
          std::format("'{}' cannot be the name of a strategy of your own", name));
    }
    if (!seen.insert(name).second)
      throw base::InputError(std::format("two strategies are '{}'", name));
  }
  return contenders;
}

using Units = std::map<std::string, std::shared_ptr<const service::Unit>>;

// Sets the source, or else the error.
std::shared_ptr<const service::Unit> Load(Run& run, JobOptions job,
                                          const base::Heartbeat& heartbeat) {
  job.program = run.program;
  job.service.heartbeat = heartbeat;
  std::shared_ptr<const service::Unit> unit;
  run.error = FailureOf([&] { unit = Job(job).problem().unit(); });
  if (unit) run.source = unit->SourceDigest();
  return unit;
}

// Adds the outcome to `run`, and returns its trace.
std::string Search(Run& run, TuneOptions options, const Contender& contender, Cluster* cluster,
                   const Units& units, const base::Heartbeat& heartbeat) {
  options.job.program = run.program;
  options.job.service.heartbeat = heartbeat;
  options.strategy = contender.name;
  options.own_strategy = contender.own;
  options.seed = run.seed;
  auto [report, curve, seconds, cpu, has_travelled] =
      RunTuneTask({options, contender.policy, contender.pickle, units.at(run.program)}, cluster);
  run.seconds = seconds;
  run.cpu = cpu;

  Run again = run;
  if (!has_travelled) Load(again, options.job, heartbeat);
  if (again.Failed() || again.source != run.source)
    throw base::InputError("the program changed during the benchmark");
  run.TakeFrom(report);
  run.curve = std::move(curve);
  return report.trace;
}

// One run for each, with its source or the reason why it does not load. `units` are kept only for a
// cluster.
std::vector<Run> LoadAll(const std::vector<std::string>& programs, const BenchmarkOptions& options,
                         Units& units) {
  for (const std::string& program : programs) units[program];
  std::vector<Run> loaded(programs.size(), {.cpu = base::CpuName()});
  base::InParallel(programs.size(), options.jobs, options.tune.job.service.heartbeat,
                   [&](size_t index, const base::Heartbeat& heartbeat) {
                     loaded[index].program = programs[index];
                     auto unit = Load(loaded[index], options.tune.job, heartbeat);
                     if (options.cluster) units.at(programs[index]) = std::move(unit);
                   });
  return loaded;
}

// Strategies take turns, so that they meet the same load on the machine, and so that a benchmark
// that is cut short has runs to compare.
std::vector<Run> Plan(const std::vector<Run>& programs, const std::vector<Contender>& contenders,
                      const BenchmarkOptions& options) {
  std::vector<Run> runs;
  for (int i = 0; i < options.seeds; ++i) {
    for (const Run& program : programs) {
      for (const Contender& contender : contenders) {
        Run& run = runs.emplace_back(program);
        run.strategy = contender.name;
        run.revision = contender.revision;
        run.seed = static_cast<int64_t>(options.tune.seed) + i;
      }
    }
  }
  return runs;
}

void Perform(std::vector<Run>& runs, const std::vector<Contender>& contenders, Store& store,
             const Units& units, const BenchmarkOptions& options) {
  const base::Heartbeat& beat = options.tune.job.service.heartbeat;
  const auto cluster =
      options.cluster ? std::make_unique<Cluster>(*options.cluster, options.jobs, beat) : nullptr;
  TuneOptions tune = options.tune;
  tune.keeps_trace = options.trace.has_value();
  std::optional<TraceFile> traces;
  if (options.trace) traces.emplace(*options.trace);
  std::mutex mutex;
  BenchmarkProgress progress{.total = runs.size()};
  options.on_progress(progress);
  const auto perform = [&](size_t index, const base::Heartbeat& heartbeat) {
    Run& run = runs[index];
    // Not before its turn, as another process may be at work on the same store.
    const std::optional<Run> stored = store.Find(run);
    const bool is_reused = stored && !stored->Failed() && !options.trace;
    std::string trace;
    if (is_reused) {
      run = *stored;
    } else {
      const Contender& contender = *std::ranges::find(contenders, run.strategy, &Contender::name);
      if (!run.Failed()) {
        run.error = FailureOf(
            [&] { trace = Search(run, tune, contender, cluster.get(), units, heartbeat); });
      }
      run = store.Add(run);
    }
    const std::scoped_lock lock(mutex);
    if (traces) traces->Add(index, std::move(trace));
    ++progress.done;
    if (is_reused) ++progress.reused;
    options.on_progress(progress);
  };
  base::InParallel(runs.size(), cluster ? cluster->threads() : options.jobs, beat, perform);
  if (traces) traces->Finish();
}

}  // namespace

std::vector<std::string> ProgramsToRun(const std::vector<std::string>& names,
                                       std::optional<int> limit) {
  if (names.empty()) throw base::InputError("there are no programs to run on");
  if (limit && (*limit < 1 || *limit > kMaxLimit))
    throw base::InputError(std::format("the limit must be from 1 to {}", kMaxLimit));
  std::vector<std::string> programs;
  std::set<std::string> seen;
  for (const std::string& name : names) {
    // What is wrong inside a file is the failure of its runs alone.
    std::vector<std::string> listed =
        fs::is_regular_file(name) ? std::vector{name}
                                  : datasets::ListPrograms(name, limit.value_or(kLimitOfEndless));
    if (limit && std::ssize(listed) > *limit) listed.resize(*limit);
    for (const std::string& program : listed) {
      if (seen.insert(fs::weakly_canonical(fs::absolute(program))).second)
        programs.push_back(program);
    }
  }
  return programs;
}

Results BenchmarkStrategies(const BenchmarkOptions& options) {
  base::CheckJobs(options.jobs);
  if (options.seeds < 1) throw base::InputError("there must be at least one seed");
  if (options.tune.seed > kMaxFirstSeed)
    throw base::InputError("the first seed must be from 0 to 2^32");
  const std::vector<Contender> contenders = ContendersOf(options);
  Results results{.settings = SettingsOf(options.tune, options.jobs)};
  if (options.cluster && !results.settings.machine.empty())
    results.settings.machine = base::CpuName() + ", on Ray";
  if (options.trace) CheckTracePath(*options.trace);
  const std::vector<std::string> names = ProgramsToRun(options.programs, options.limit);
  if (names.size() * contenders.size() > kMaxRuns / options.seeds) {
    throw base::InputError(
        std::format("strategies x programs x seeds may be at most {}", kMaxRuns));
  }
  Store store(options.store, base::Database::kCreateIfMissing);

  Units units;
  const std::vector<Run> programs = LoadAll(names, options, units);
  Store::Revisions sources;
  for (const Run& program : programs) sources[program.program] = program.source;
  Store::Revisions revisions;
  for (const Contender& contender : contenders) revisions[contender.name] = contender.revision;
  for (const std::string& note : store.Begin(results.settings, sources, revisions)) {
    options.on_note(note);
  }

  results.runs = Plan(programs, contenders, options);
  Perform(results.runs, contenders, store, units, options);
  std::ranges::sort(results.runs, {}, &Run::Key);
  return results;
}

}  // namespace passgym::search
