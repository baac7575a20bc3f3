#include "service/runner/kernel_bench.h"

#include <algorithm>
#include <random>
#include <set>
#include <utility>

#include "service/api/tolerance.h"
#include "service/runner/caller.h"
#include "service/runner/comparison.h"
#include "service/runner/loaded_code.h"
#include "service/runner/stopwatch.h"

namespace passgym {
namespace {

constexpr size_t kLineBytes = 64;
constexpr size_t kLinesPerPage = 64;
// For a guessed size, at which a kernel may never end.
constexpr Seconds kGuessTimeout{2};

// What every child sets up first.
class Stage {
 public:
  Stage(const KernelBench::Setup& setup, std::string_view caller)
      : entry_(setup.call.entry),
        libraries_(OpenLibraries(setup.libraries)),
        caller_(reinterpret_cast<Caller>(Load(caller).Find(kCallerName))) {}

  LoadedCode Load(std::string_view object, size_t offset = 0) {
    return {object, offset, libraries_, rng_};
  }
  void* Entry(std::string_view object, size_t offset = 0) {
    return Load(object, offset).Find(entry_);
  }

  Seconds Call(void* entry, CallData& data) const {
    const Clock::time_point start = Clock::now();
    caller_(entry, data.slots(), 1);
    const Seconds time = Clock::now() - start;
    data.CheckMargins();
    return time;
  }

  Caller caller() const { return caller_; }
  Rng& rng() { return rng_; }

 private:
  Rng rng_{std::random_device()()};
  std::string entry_;
  void* libraries_;
  Caller caller_;
};

}  // namespace

KernelBench::KernelBench(Setup setup)
    : setup_(std::move(setup)),
      caller_(CompileCaller(setup_.call)),
      trials_(StatedTrials(setup_.call)) {
  magnitudes_ = Compare(setup_.baseline, trials_, /*is_guess=*/false);
  if (setup_.sanitized.empty()) return;
  std::vector<Trial> guesses = NearbyTrials(setup_.call);
  // Rounding breaks ties, and a choice between two tied values is past any tolerance.
  if (!setup_.tolerance) guesses.push_back(TrialWithTies(setup_.call));
  if (const auto trial = OverlappingTrial(setup_.call); trial && setup_.may_overlap) {
    guesses.push_back(*trial);
  }
  std::ranges::copy_if(guesses, std::back_inserter(trials_), [&](const Trial& guess) {
    try {
      Compare(setup_.sanitized, {&guess, 1}, /*is_guess=*/true);
      return true;
    } catch (const ChildFailure&) {
      return false;
    }
  });
}

void KernelBench::Check(std::string_view object) const {
  Compare(object, trials_, /*is_guess=*/false);
}

std::vector<double> KernelBench::Compare(std::string_view object, std::span<const Trial> trials,
                                         bool is_guess) const {
  const auto work = [&](Watch& watch) {
    Stage stage(setup_, caller_);
    void* baseline = stage.Entry(setup_.baseline);
    void* candidate = stage.Entry(object);
    std::vector<double> largest = magnitudes_;
    for (const Trial& trial : trials) {
      watch.Begin(trial.Describe(setup_.call));
      watch.Allow(is_guess ? kGuessTimeout : Seconds::max());
      CallData data(setup_.call, trial);
      const Seconds time = stage.Call(baseline, data);
      const Expectation expected(data);
      if (magnitudes_.empty()) {
        const std::vector<double> found = expected.Magnitudes();
        largest.resize(found.size());
        std::ranges::transform(largest, found, largest.begin(), std::ranges::max);
      }
      data.Reset();
      watch.Allow(PatienceFor(time));
      stage.Call(candidate, data);
      std::string difference = expected.FirstDifference(data, setup_.tolerance, magnitudes_);
      if (difference.empty()) continue;
      if (object == setup_.baseline) difference.insert(0, "it does not repeat itself: ");
      throw CompilerFailure({Failure::Kind::kWrongOutput, difference});
    }
    return largest;
  };
  return RunDisposable(setup_.limits, work).numbers;
}

Round KernelBench::Time(std::string_view object, Effort effort) const {
  const auto work = [&](Watch& watch) {
    StayOnThisCore();
    Stage stage(setup_, caller_);
    std::vector<std::pair<void*, void*>> placements;
    for (size_t i = 0; i < kPlacements; ++i) {
      const size_t offset = kLineBytes * stage.rng().Below(kLinesPerPage) + kPlacementStep * i;
      placements.emplace_back(stage.Entry(setup_.baseline, offset), stage.Entry(object, offset));
    }
    std::vector<double> seconds;
    for (const Case& values : setup_.call.cases) {
      const Trial trial{values};
      watch.Begin(trial.Describe(setup_.call));
      CallData data(setup_.call, trial);
      Stopwatch stopwatch(stage.caller(), data, watch, placements[0].first, placements[0].second);
      std::vector<Pair> pairs;
      for (const auto& [baseline, candidate] : placements) {
        data.Move(stage.rng());
        pairs.push_back(stopwatch.Time(baseline, candidate, effort));
      }
      const Pair mean = GeometricMeanOf(pairs);
      seconds.insert(seconds.end(), {mean.baseline, mean.candidate});
    }
    return seconds;
  };
  const std::vector<double> seconds = RunDisposable(setup_.limits, work).numbers;
  Round round;
  for (size_t i = 0; i < seconds.size(); i += 2) round.push_back({seconds[i], seconds[i + 1]});
  return round;
}

std::string KernelBench::Profile(std::string_view object) const {
  const auto work = [&](Watch& watch) {
    Stage stage(setup_, caller_);
    const LoadedCode code = stage.Load(object);
    for (const Case& values : setup_.call.cases) {
      const Trial trial{values};
      watch.Begin(trial.Describe(setup_.call));
      watch.Allow(Seconds::max());
      CallData data(setup_.call, trial);
      stage.Call(code.Find(setup_.call.entry), data);
    }
    code.RunDestructors();
    return std::vector<double>();
  };
  return RunDisposable(setup_.limits, work).profile;
}

int KernelBench::OtherSizes() const {
  std::set<Case> sizes;
  for (const Trial& trial : trials_) sizes.insert(trial.values);
  for (const Case& values : setup_.call.cases) sizes.erase(values);
  return static_cast<int>(sizes.size());
}

}  // namespace passgym
