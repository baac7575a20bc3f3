#include "service/client/main_runner.h"

#include <algorithm>
#include <format>
#include <utility>

#include "base/text.h"
#include "service/api/profile.h"
#include "service/api/tolerance.h"
#include "service/client/linker.h"
#include "service/client/text_difference.h"

namespace passgym::service {
namespace {

// The descriptor after the profile's. Every executable has this one name, in case it prints it.
constexpr const char* kExecutablePath = "/proc/self/fd/4";
static_assert(kProfileFd == 3);

// A generated program that has not ended by now is taken to be one of those that never do.
constexpr base::Seconds kGeneratedTimeout{5};

// For each side at one placement, by Effort. Short programs are run again until they reach it.
constexpr std::array kTimePerPlacement = {base::Seconds(0.01), base::Seconds(0.03)};

std::string Describe(const Invocation& invocation) {
  return invocation.args.empty() ? "main()"
                                 : std::format("{:.200}", base::ShellCommand(invocation.args));
}

// Empty if it ended by itself.
std::optional<Failure> AbnormalEnd(const base::RunResult& result) {
  using enum Failure::Kind;
  if (result.ran_out_of_memory) return Failure{kMemoryLimit, "too much memory or output"};
  if (result.timed_out) {
    return Failure{kTimeout, std::format("no end in {:.3g} seconds", result.elapsed.count())};
  }
  if (result.status.signal != 0) return Failure{kCrash, result.status.Describe()};
  return std::nullopt;
}

std::string Difference(const base::RunResult& got, const base::RunResult& wanted,
                       const MainCall& call, std::optional<double> tolerance) {
  if (got.status.code != wanted.status.code) {
    return std::format("the exit status is {}, but the baseline's is {}", got.status.code,
                       wanted.status.code);
  }
  std::string text = call.compares_stdout ? TextDifference(got.out, wanted.out, tolerance) : "";
  if (!text.empty()) return "standard output " + text;
  text = call.compares_stderr ? TextDifference(got.err, wanted.err, tolerance) : "";
  return text.empty() ? "" : "standard error " + text;
}

}  // namespace

MainRunner::MainRunner(Setup setup)
    : setup_(std::move(setup)), call_(*setup_.unit->program.main), baseline_{setup_.baseline} {
  const Unit& unit = *setup_.unit;
  const ServiceOptions& options = setup_.service->options();
  const base::Seconds timeout = unit.program.manifest.empty()
                                    ? std::min(options.timeout, kGeneratedTimeout)
                                    : options.timeout;
  const base::Fd& executable = Executable(baseline_, 0);
  for (const auto* invocations : {&call_.cases, &call_.check_cases}) {
    for (const Invocation& invocation : *invocations) {
      const base::TimingLock lock(base::TimingLock::kWork, options.heartbeat);
      const std::string name = "the run " + Describe(invocation);
      base::RunResult first = Run(executable, invocation, timeout);
      if (const std::optional<Failure> end = AbnormalEnd(first)) {
        RefuseBaseline(unit,
                       std::format("{}: {} {:.500}", name, end->message, base::Trim(first.err)),
                       first.status.signal);
      }
      const std::string change = Difference(Run(executable, invocation, timeout), first, call_, {});
      if (!change.empty()) {
        throw base::InputError(std::format(
            "{}: {} does not repeat itself, so results cannot be compared: the second time, {}",
            unit.program.Label(), name, change));
      }
      references_.push_back({invocation, std::move(first)});
    }
  }
}

const base::Fd& MainRunner::Executable(Linked& linked, int placement) const {
  base::Fd& executable = linked.executables.at(placement);
  if (executable.get() < 0) {
    executable = base::MemoryFile(LinkExecutable(
        *setup_.unit, linked.object, kPlacementStep * placement, setup_.service->options()));
  }
  return executable;
}

const base::Fd& MainRunner::Candidate(const std::string& object, int placement) {
  if (candidate_.object != object) candidate_ = {object};
  try {
    return Executable(candidate_, placement);
  } catch (const base::InputError& error) {
    throw CompilerFailure({Failure::Kind::kFatalError, error.what()});
  }
}

base::RunResult MainRunner::Run(const base::Fd& executable, const Invocation& invocation,
                                base::Seconds timeout, const base::Fd& profile) const {
  const ServiceOptions& options = setup_.service->options();
  std::vector<std::string> argv = {kExecutablePath};
  base::Append(argv, invocation.args);
  return base::RunProcess(argv, {.input = invocation.input,
                                 .timeout = std::min(timeout, options.timeout),
                                 .heartbeat = options.heartbeat,
                                 .extra = {profile.get(), executable.get()},
                                 .directory = call_.directory,
                                 .max_bytes = static_cast<size_t>(options.memory_mb) << 20});
}

base::RunResult MainRunner::RunAndCompare(const base::Fd& executable,
                                          const Reference& reference) const {
  // This is wall time, so a busy machine gets a second more.
  const base::Seconds patience = base::Seconds(1) + PatienceFor(reference.result.elapsed);
  base::RunResult result = Run(executable, reference.invocation, patience);
  Failure failure = AbnormalEnd(result).value_or(Failure{
      Failure::Kind::kWrongOutput, Difference(result, reference.result, call_, setup_.tolerance)});
  if (failure.message.empty()) return result;
  failure.message = std::format("the run {}: {}", Describe(reference.invocation), failure.message);
  throw CompilerFailure(std::move(failure));
}

double MainRunner::SecondsOf(const base::Fd& executable, const Reference& reference) const {
  for (int tries = 1;; ++tries) {
    const base::RunResult result = RunAndCompare(executable, reference);
    if (tries == base::kMostTimingTries || !result.usage.WasDisturbed(result.elapsed))
      return result.elapsed.count();
  }
}

void MainRunner::Check(const std::string& object) {
  const base::Fd& executable = Candidate(object, 0);
  const base::TimingLock lock(base::TimingLock::kWork, setup_.service->options().heartbeat);
  for (const Reference& reference : references_) RunAndCompare(executable, reference);
}

Round MainRunner::Time(const std::string& object, Effort effort) {
  Round round;
  for (const Reference& reference : std::span(references_).first(call_.cases.size())) {
    std::vector<Pair> by_placement;
    for (int placement = 0; placement < kPlacements; ++placement) {
      const base::Fd& baseline = Executable(baseline_, placement);
      const base::Fd& candidate = Candidate(object, placement);
      const base::TimingLock lock(base::TimingLock::kTiming, setup_.service->options().heartbeat);
      std::vector<Pair> pairs;
      for (base::Seconds spent{}; spent < kTimePerPlacement.at(static_cast<size_t>(effort));) {
        const bool baseline_first = (placement + pairs.size()) % 2 == 0;
        Pair& pair = pairs.emplace_back();
        if (baseline_first) pair.baseline = SecondsOf(baseline, reference);
        pair.candidate = SecondsOf(candidate, reference);
        if (!baseline_first) pair.baseline = SecondsOf(baseline, reference);
        spent += base::Seconds(std::max(pair.baseline, pair.candidate));
      }
      by_placement.push_back(MedianOf(pairs));
    }
    round.push_back(GeometricMeanOf(by_placement));
  }
  return round;
}

std::vector<std::string> MainRunner::Profile(const std::string& object) {
  const base::Fd& executable = Candidate(object, 0);
  const base::TimingLock lock(base::TimingLock::kWork, setup_.service->options().heartbeat);
  std::vector<std::string> runs;
  for (const Invocation& invocation : call_.cases) {
    const base::Fd profile = base::MemoryFile();
    const base::RunResult result = Run(executable, invocation, base::Seconds::max(), profile);
    if (const std::optional<Failure> end = AbnormalEnd(result)) throw CompilerFailure(*end);
    runs.push_back(base::ReadAll(profile));
  }
  return runs;
}

std::vector<std::string> MainRunner::CaseNames() const {
  std::vector<std::string> names(call_.cases.size());
  std::ranges::transform(call_.cases, names.begin(), Describe);
  return names;
}

std::string MainRunner::Coverage() const {
  std::vector<std::string> compared = {"exit status"};
  if (call_.compares_stdout) compared.emplace_back("standard output");
  if (call_.compares_stderr) compared.emplace_back("standard error");
  std::string text =
      base::Join(compared, " and ") + " in " + base::Count(references_.size(), "run");
  const base::RunResult& first = references_.front().result;
  if (!first.status.ok()) text += "; but even the baseline ends with " + first.status.Describe();
  if ((!call_.compares_stdout || first.out.empty()) &&
      (!call_.compares_stderr || first.err.empty())) {
    text += "; but there is no output to compare";
  }
  return text;
}

}  // namespace passgym::service
