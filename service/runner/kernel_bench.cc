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

namespace passgym::service {
namespace {

constexpr size_t kLineBytes = 64;
constexpr size_t kLinesPerPage = 64;
// More for unoptimised code at a guessed size, which may be larger.
constexpr base::Seconds kGuessPatience{0.5};
constexpr size_t kMostVariables = 256;

void RequireEqual(std::string_view lead, const std::string& difference) {
  if (difference.empty()) return;
  throw CompilerFailure({Failure::Kind::kWrongOutput, std::string(lead) + difference});
}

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

  // From the starting content.
  base::Seconds Call(const LoadedCode& code, CallData& data) const {
    void* entry = code.Find(entry_);
    data.Reset();
    const base::Clock::time_point start = base::Clock::now();
    caller_(entry, data.slots(), 1);
    const base::Seconds time = base::Clock::now() - start;
    data.CheckMargins();
    return time;
  }

  Caller caller() const { return caller_; }
  base::Rng& rng() { return rng_; }

 private:
  base::Rng rng_{std::random_device()()};
  std::string entry_;
  void* libraries_;
  Caller caller_;
};

}  // namespace

KernelBench::KernelBench(Setup setup)
    : setup_(std::move(setup)),
      caller_(CompileCaller(setup_.call)),
      trials_(StatedTrials(setup_.call)) {
  CheckShapes();
  Survey();
  CheckAssumptions();
  const size_t stated = trials_.size();
  std::ranges::copy_if(Guesses(), std::back_inserter(trials_), [&](const KernelTrial& guess) {
    try {
      Compare(setup_.sanitized, {&guess, 1}, kGuessPatience + PatienceFor(slowest_), {});
      return true;
    } catch (const ChildFailure&) {
      return false;
    }
  });
  if (trials_.size() > stated) Survey();
}

void KernelBench::CheckShapes() const {
  const auto work = [&](Watch& watch) {
    Stage stage(setup_, caller_);
    const LoadedCode baseline = stage.Load(setup_.baseline);
    for (const bool is_end : {false, true}) {
      for (const Case& values : setup_.call.cases) {
        const KernelTrial trial{values};
        watch.Begin(trial.Describe(setup_.call));
        watch.Allow(base::Seconds::max());
        CallData data(setup_.call, trial);
        data.MoveToEdge(is_end);
        watch.OnFault([&](const void* address) { return data.BufferNear(address); });
        stage.Call(baseline, data);
        watch.OnFault({});
      }
    }
    return std::vector<double>();
  };
  try {
    RunDisposable(setup_.limits, work);
  } catch (const ChildFailure& error) {
    // A kernel may rely on alignment, and then faults at no address.
    if (error.is_overrun || error.failure().kind != Failure::Kind::kCrash) throw;
  }
}

void KernelBench::CheckAssumptions() const {
  if (setup_.sanitized.empty()) return;
  try {
    Compare(setup_.sanitized, trials_, kGuessPatience + PatienceFor(slowest_), {});
  } catch (const ChildFailure& error) {
    // Unoptimised code may also be too slow, or round otherwise. Only a debug trap is an
    // assumption.
    if (error.signal != SIGTRAP) return;
    const std::string& message = error.failure().message;
    throw ChildFailure({Failure::Kind::kCrash,
                        message.substr(0, message.rfind(':')) +
                            ": it breaks an assumption of the kernel, such as an assertion in Exo"},
                       error.signal, false);
  }
}

std::vector<KernelTrial> KernelBench::Guesses() const {
  if (setup_.sanitized.empty()) return {};
  std::vector<KernelTrial> guesses = NearbyTrials(setup_.call);
  // Rounding breaks ties, and a choice between two tied values is past any tolerance.
  if (!setup_.tolerance) guesses.push_back(TrialWithTies(setup_.call));
  if (const auto trial = OverlappingTrial(setup_.call); trial && setup_.may_overlap) {
    guesses.push_back(*trial);
  }
  return guesses;
}

void KernelBench::Survey() {
  // Nothing says which bytes of a variable are floats, so a tolerance cannot be applied to them.
  std::vector<Variable> variables = ExternalVariables(setup_.baseline);
  variables.resize(setup_.tolerance ? 0 : std::min(variables.size(), kMostVariables));
  // Returns the slowest call, whether each variable repeats, and the magnitudes.
  const auto work = [&](Watch& watch) {
    Stage stage(setup_, caller_);
    const LoadedCode first = stage.Load(setup_.baseline);
    const LoadedCode second = stage.Load(setup_.baseline);
    base::Seconds slowest{};
    std::vector<double> largest;
    for (const KernelTrial& trial : trials_) {
      watch.Begin(trial.Describe(setup_.call));
      watch.Allow(base::Seconds::max());
      CallData data(setup_.call, trial);
      slowest = std::max(slowest, stage.Call(first, data));
      const KernelResults results(data);
      stage.Call(second, data);
      RequireEqual("it does not repeat itself: ", results.FirstDifference(data, setup_.tolerance));
      const std::vector<double> found = results.Magnitudes();
      largest.resize(found.size());
      std::ranges::transform(largest, found, largest.begin(), std::ranges::max);
    }
    std::vector<double> numbers = {slowest.count()};
    for (const Variable& variable : variables) {
      numbers.push_back(first.Read(variable) == second.Read(variable) ? 1 : 0);
    }
    numbers.insert(numbers.end(), largest.begin(), largest.end());
    return numbers;
  };
  const std::vector<double> numbers = RunDisposable(setup_.limits, work).numbers;
  auto next = numbers.begin();
  slowest_ = base::Seconds(*next++);
  variables_.clear();
  for (const Variable& variable : variables) {
    if (*next++ != 0) variables_.push_back(variable);
  }
  if (magnitudes_.empty()) magnitudes_.assign(next, numbers.end());
}

void KernelBench::Check(std::string_view object) const {
  Compare(object, trials_, PatienceFor(slowest_), variables_);
}

void KernelBench::Compare(std::string_view object, std::span<const KernelTrial> trials,
                          base::Seconds patience, std::span<const Variable> variables) const {
  const auto work = [&](Watch& watch) {
    Stage stage(setup_, caller_);
    const LoadedCode baseline = stage.Load(setup_.baseline);
    const LoadedCode candidate = stage.Load(object);
    for (const KernelTrial& trial : trials) {
      watch.Begin(trial.Describe(setup_.call));
      CallData data(setup_.call, trial);
      // The candidate goes first, or its stack and heap would hold the baseline's right answers.
      watch.Allow(patience);
      stage.Call(candidate, data);
      const KernelResults results(data);
      watch.Allow(patience);
      stage.Call(baseline, data);
      watch.Allow(base::Seconds::max());
      RequireEqual("", results.FirstDifference(data, setup_.tolerance, magnitudes_));
    }
    for (const Variable& variable : variables) {
      if (candidate.Read(variable) == baseline.Read(variable)) continue;
      watch.Begin("after all the calls");
      RequireEqual("the variable ", variable.name + " differs from the baseline's");
    }
    return std::vector<double>();
  };
  RunDisposable(setup_.limits, work);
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
      const KernelTrial trial{values};
      watch.Begin(trial.Describe(setup_.call));
      CallData data(setup_.call, trial);
      Stopwatch stopwatch(stage.caller(), data, watch, placements[0].first, placements[0].second);
      std::vector<Pair> pairs;
      for (const auto& [baseline, candidate] : placements) {
        data.Move(stage.rng());
        Pair& pair = pairs.emplace_back();
        for (int tries = 0; tries < base::kMostTimingTries; ++tries) {
          const base::ProcessorUsage before = base::ProcessorUsage::OfThisThread();
          const base::Clock::time_point start = base::Clock::now();
          pair = stopwatch.Time(baseline, candidate, effort);
          if (!(base::ProcessorUsage::OfThisThread() - before)
                   .WasDisturbed(base::Clock::now() - start))
            break;
        }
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
      const KernelTrial trial{values};
      watch.Begin(trial.Describe(setup_.call));
      watch.Allow(base::Seconds::max());
      CallData data(setup_.call, trial);
      stage.Call(code, data);
    }
    code.RunDestructors();
    return std::vector<double>();
  };
  return RunDisposable(setup_.limits, work).profile;
}

int KernelBench::OtherSizes() const {
  std::set<Case> sizes;
  for (const KernelTrial& trial : trials_) sizes.insert(trial.values);
  for (const Case& values : setup_.call.cases) sizes.erase(values);
  return static_cast<int>(sizes.size());
}

}  // namespace passgym::service
