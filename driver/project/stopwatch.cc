#include "driver/project/stopwatch.h"

#include <cmath>

#include "search/evaluator.h"

namespace passgym::driver {
namespace {

constexpr int kFewestRuns = 3;
constexpr int kMostRuns = 15;
constexpr base::Seconds kEnoughTime{1};
constexpr double kClearlySlower = 1.15;
constexpr int kFinalTurns = 5;
constexpr double kPatience = 10;  // Times the baseline's.
constexpr base::Seconds kLeastTimeout{10};

std::string KeyOf(std::span<const Setting> settings) {
  base::Digest digest;
  for (const Setting& setting : settings) digest = digest.Then(setting.Key());
  return digest.Hex();
}

}  // namespace

BuildStopwatch::BuildStopwatch(Build& build, size_t members, bool compares_output)
    : build_(build), baseline_(members) {
  if (const auto failure = build_.Make(baseline_))
    throw base::InputError("with the baseline, " + *failure);
  std::vector<std::string> outputs;
  while (outputs.size() < kFewestRuns) {
    const CommandResult result = RunBench();
    if (!result.status.ok())
      throw base::InputError(result.FailureText("with the baseline, the benchmark"));
    outputs.push_back(result.out.empty() ? "" : result.out_digest);
    timeout_ = std::max(kLeastTimeout, kPatience * result.elapsed);
  }
  if (compares_output && !outputs[0].empty() &&
      std::ranges::count(outputs, outputs[0]) == kFewestRuns)
    output_ = outputs[0];
  // What it prints may vary only now and then.
  if (std::isinf(Time(baseline_, search::kRejected))) output_.reset();
}

CommandResult BuildStopwatch::RunBench() {
  for (int tries = 1;; ++tries) {
    CommandResult result = build_.Bench(timeout_);
    const bool is_disturbed = result.usage.WasDisturbed(result.elapsed);
    if (result.timed_out || (result.status.ok() ? !is_disturbed : tries > 1)) return result;
    if (tries < base::kMostTimingTries) continue;
    was_disturbed_ = true;
    return result;
  }
}

double BuildStopwatch::Time(std::span<const Setting> settings, double to_beat) {
  double& fastest = latest_[KeyOf(settings)] = search::kRejected;
  if (build_.Make(settings)) return fastest;
  base::Seconds spent{};
  for (int runs = 0; runs < kFewestRuns || (runs < kMostRuns && spent < kEnoughTime); ++runs) {
    const CommandResult result = RunBench();
    if (!result.status.ok() || result.out_digest != output_.value_or(result.out_digest))
      return fastest = search::kRejected;
    spent += result.elapsed;
    fastest = std::min(fastest, result.elapsed.count());
    if (runs > 0 && fastest > kClearlySlower * to_beat) break;
  }
  return fastest;
}

double BuildStopwatch::Compare(std::span<const Setting> challenger, std::span<const Setting> holder,
                               double margin) {
  if (KeyOf(challenger) == KeyOf(holder)) return 1;
  const auto known = latest_.find(KeyOf(holder));
  double held = known != latest_.end() ? known->second : search::kRejected;
  if (std::isinf(held)) held = Time(holder, search::kRejected);
  const double first = Time(challenger, held);
  if (std::isinf(first)) return search::kRejected;
  if (first >= (1 - margin) * held) return first / held;
  held = Time(holder, search::kRejected);
  const double second = Time(challenger, held);
  return std::isinf(second) ? search::kRejected : second / held;
}

bool BuildStopwatch::Beats(std::span<const Setting> challenger, std::span<const Setting> holder) {
  return Compare(challenger, holder, kMargin) < 1 - kMargin;
}

std::optional<service::Speedup> BuildStopwatch::Measure(std::span<const Setting> settings) {
  service::Timing timing;
  while (timing.rounds.size() < kFinalTurns) {
    const service::Pair pair{Time(baseline_, search::kRejected), Time(settings, search::kRejected)};
    if (std::isinf(pair.baseline) || std::isinf(pair.candidate)) return std::nullopt;
    timing.rounds.push_back({pair});
  }
  return timing.Overall();
}

}  // namespace passgym::driver
