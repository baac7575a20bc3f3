#include "driver/project/bench_search.h"

#include <array>
#include <cmath>
#include <format>
#include <numeric>

#include "base/errors.h"
#include "driver/project/mix_search.h"
#include "service/api/profile.h"

namespace passgym {
namespace {

namespace fs = std::filesystem;
using Runs = std::vector<std::string>;

constexpr double kMargin = BuildStopwatch::kMargin;
constexpr double kSharedPart = 0.6;  // Of the budget.
constexpr double kBusyShare = 0.02;
constexpr size_t kMostTunedAlone = 4;
constexpr size_t kMostRunsToSpecializeFor = 4;  // Each may add a version of a function.
constexpr size_t kMaxProfileBytes = size_t{1} << 30;
constexpr size_t kMaxPrintedProfileBytes = size_t{64} << 20;

std::map<size_t, Runs> CollectProfile(std::span<const Member> members, Build& build,
                                      Seconds timeout, const fs::path& work) {
  std::vector<Choice> choices(members.size());
  for (size_t i = 0; i < members.size(); ++i)
    choices[i].passes = InstrumentStep(i, work.native()) + ",default<O2>";
  const fs::path file = work / kProfileName;
  if (const auto failure = build.Make(choices)) throw InputError("for the profile, " + *failure);
  WriteFileAtomically(file, "");  // The build may have run some of the code.
  const CommandResult result = build.Bench(timeout, kMaxPrintedProfileBytes);
  std::map<size_t, Runs> runs = RunsIn(ReadFile(file, kMaxProfileBytes) + result.out + result.err);
  fs::remove(file);
  if (!result.status.ok())
    throw InputError(std::format("{:.4000}", result.FailureText("for the profile, the benchmark")));
  if (runs.empty()) {
    throw InputError(
        "the benchmark left no profile. Its programs must end through exit() or by returning from "
        "main, and on another machine their standard error must come back");
  }
  return runs;
}

class BenchSearch {
 public:
  BenchSearch(std::span<const Member> members, Build& build, BuildStopwatch& stopwatch,
              const ProjectOptions& options, const fs::path& work)
      : stopwatch_(stopwatch), options_(options), pantry_(options), steps_(members.size()) {
    for (size_t i = 0; i < members.size(); ++i) {
      steps_[i][std::string(kFastMathAction)] = FastMathStep(options.tune.job.liberties.fast_math);
      targets_.push_back(i);
    }
    if (options.profile) {
      options.on_progress(0, "collecting a profile");
      UseProfile(CollectProfile(members, build, stopwatch.timeout(), work));
    } else {
      std::ranges::stable_sort(targets_, std::greater(),
                               [&](size_t i) { return fs::file_size(members[i].source); });
    }
    pantry_.Remove([&](const Ingredient& ingredient) {
      return DependsOnProgram(ingredient.word) && std::ranges::all_of(targets_, [&](size_t i) {
               return steps_[i][ingredient.word].empty();
             });
    });
  }

  BenchResult Run() {
    const int budget = options_.tune.budget.value_or(ProjectOptions::kDefaultBuilds);
    std::vector<size_t> alone = targets_;
    std::erase_if(alone, [&](size_t i) { return IsIdle(i); });
    alone.resize(targets_.size() > 1 ? std::min(alone.size(), kMostTunedAlone) : 0);
    const int for_all = alone.empty() ? budget : static_cast<int>(std::ceil(kSharedPart * budget));

    result_.own.resize(steps_.size());
    const MixSearch search = SearchFor(targets_, for_all, "one setting for all");
    std::vector<Mix> seeds = pantry_.Recipes();
    const std::vector<std::string> from_profile = {std::string(kProfileAction),
                                                   std::string(kSpecializeAction)};
    seeds.insert(seeds.begin(),
                 {pantry_.Read(std::span(from_profile).first(1)), pantry_.Read(from_profile)});
    Mix shared = search.Improve(pantry_, {}, seeds);
    const std::vector<Effect> effects = search.Prune(pantry_, shared);
    const Choice named = pantry_.Spell(shared);
    result_.setting = {named.passes, named.flags, effects};
    result_.shared = result_.own = With(targets_, shared);

    result_.own_ratios.assign(steps_.size(), 1);
    for (const size_t member : alone) {
      const MixSearch own = SearchFor({member}, (budget - for_all) / static_cast<int>(alone.size()),
                                      "a setting for one file");
      const Mix best = own.Improve(pantry_, shared, std::array{Mix()});
      if (best == shared) continue;
      const double ratio = own.compare(best, shared);
      if (ratio >= 1 - kMargin) continue;
      result_.own_ratios[member] = ratio;
      result_.own = With({member}, best);
    }
    return result_;
  }

 private:
  void UseProfile(std::map<size_t, Runs> runs) {
    std::vector<double>& activity = result_.activity;
    for (size_t i = 0; i < steps_.size(); ++i) activity.push_back(ActivityOf(runs[i]));
    const double total = std::max(1.0, std::reduce(activity.begin(), activity.end()));
    for (size_t i = 0; i < steps_.size(); ++i) {
      activity[i] /= total;
      if (IsIdle(i)) continue;
      steps_[i][std::string(kProfileAction)] = ProfileStep(runs[i]);
      runs[i].resize(std::min(runs[i].size(), kMostRunsToSpecializeFor));
      if (options_.tune.job.liberties.specialize)
        steps_[i][std::string(kSpecializeAction)] = SpecializeStep(runs[i]);
    }
    std::ranges::stable_sort(targets_, std::greater(), [&](size_t i) { return activity[i]; });
    if (!options_.shared) std::erase_if(targets_, [&](size_t i) { return IsIdle(i); });
  }

  // Among many equally busy files, none has a large share.
  bool IsIdle(size_t member) const {
    const std::vector<double>& activity = result_.activity;
    return !activity.empty() && activity[member] <= kBusyShare * std::ranges::max(activity);
  }

  // The choices so far, with this mix for some members.
  std::vector<Choice> With(const std::vector<size_t>& some, const Mix& mix) {
    std::vector<Choice> choices = result_.own;
    for (const size_t member : some) {
      choices[member] =
          pantry_.Spell(mix, [&](const std::string& word) { return steps_[member][word]; });
    }
    return choices;
  }

  MixSearch SearchFor(const std::vector<size_t>& some, int budget, const std::string& stage) {
    return {.compare =
                [this, some](const Mix& challenger, const Mix& holder) {
                  return stopwatch_.Compare(With(some, challenger), With(some, holder), kMargin);
                },
            .budget = budget,
            .margin = kMargin,
            .on_progress = [this, stage](double done) { options_.on_progress(done, stage); }};
  }

  BuildStopwatch& stopwatch_;
  const ProjectOptions& options_;
  Pantry pantry_;
  std::vector<std::map<std::string, std::string>> steps_;  // By member, for each word.
  std::vector<size_t> targets_;                            // The busiest first.
  BenchResult result_;
};

}  // namespace

BenchResult SearchWithBench(std::span<const Member> members, Build& build,
                            BuildStopwatch& stopwatch, const ProjectOptions& options,
                            const fs::path& work) {
  return BenchSearch(members, build, stopwatch, options, work).Run();
}

}  // namespace passgym
