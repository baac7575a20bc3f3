#include "service/runner/stopwatch.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/cores.h"
#include "service/api/tolerance.h"
#include "service/runner/comparison.h"

namespace passgym::service {
namespace {

struct Plan {
  double sample_seconds;
  int pairs;
};

constexpr std::array<Plan, 2> kPlans = {{{150e-6, 3}, {1e-3, 5}}};  // By Effort.

// A call that takes this long is past caring about a cold start, and is its own average.
constexpr double kLongCall = 10e-3;
constexpr double kShortestCall = 1e-9;

double Since(base::Clock::time_point start) {
  return base::Seconds(base::Clock::now() - start).count();
}

double ClockCost() {
  std::array<double, 33> readings{};
  for (double& reading : readings) reading = Since(base::Clock::now());
  std::ranges::sort(readings);
  return readings[readings.size() / 2];
}

}  // namespace

Stopwatch::Stopwatch(Caller caller, CallData& data, Watch& watch, void* baseline, void* candidate)
    : caller_(caller), data_(data), watch_(watch), clock_cost_(ClockCost()) {
  watch_.Allow(base::Seconds::max());
  data_.Reset();
  Sample(baseline, 1);
  data_.NoteChanges();
  // A kernel that overwrites its outputs without reading them can be called back to back.
  const KernelResults first(data_);
  needs_restoring_ = !data_.Scramble();
  rough_.baseline = Sample(baseline, 1);
  needs_restoring_ = needs_restoring_ || !first.FirstDifference(data_).empty();
  data_.Reset();
  if (needs_restoring_) {
    const base::Clock::time_point start = base::Clock::now();
    data_.Restore();
    overhead_ = Since(start) + clock_cost_;
  }
  watch_.Allow(PatienceFor(base::Seconds(rough_.baseline + overhead_)));
  rough_.candidate = Sample(candidate, 1);
}

double Stopwatch::Sample(void* function, int64_t calls) {
  const int64_t batch = needs_restoring_ ? 1 : calls;
  double seconds = 0;
  for (int64_t done = 0; done < calls; done += batch) {
    if (needs_restoring_) data_.Restore();
    const base::Clock::time_point start = base::Clock::now();
    caller_(function, data_.slots(), batch);
    seconds += Since(start) - clock_cost_;
  }
  return std::max(seconds / static_cast<double>(calls), kShortestCall);
}

Pair Stopwatch::Time(void* baseline, void* candidate, Effort effort) {
  const Plan& plan = kPlans.at(static_cast<size_t>(effort));
  const auto sample = [&](void* function, double& rough) {
    const double calls = std::ceil(plan.sample_seconds / (rough + overhead_));
    watch_.Allow(
        PatienceFor(base::Seconds(std::max(rough_.baseline + overhead_, plan.sample_seconds))));
    return rough = Sample(function, static_cast<int64_t>(calls));
  };
  const bool is_long = std::max(rough_.baseline, rough_.candidate) > kLongCall;
  std::vector<Pair> pairs(is_long ? 1 : plan.pairs + 1);
  // Each sample follows one of the other function. One that followed its own would find the branch
  // predictor better trained, by 2% on branchy code.
  baseline_first_ = !baseline_first_;
  for (Pair& pair : pairs) {
    if (baseline_first_) pair.baseline = sample(baseline, rough_.baseline);
    pair.candidate = sample(candidate, rough_.candidate);
    if (!baseline_first_) pair.baseline = sample(baseline, rough_.baseline);
  }
  if (!is_long) pairs.erase(pairs.begin());  // It warmed the caches and the predictors.
  return MedianOf(pairs);
}

void StayOnThisCore() { base::KeepToCores(0, std::array{sched_getcpu()}); }

}  // namespace passgym::service
