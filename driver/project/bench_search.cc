#include "driver/project/bench_search.h"

#include <cmath>
#include <format>
#include <numeric>

#include "base/errors.h"
#include "driver/project/common_plan.h"
#include "service/api/profile.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;
using Runs = std::vector<std::string>;

constexpr std::string_view kStrategy = "greedy";  // It needs the fewest builds to try each choice.
constexpr double kMargin = BuildStopwatch::kMargin;
constexpr double kSharedPart = 0.6;  // Of the budget.
constexpr double kBusyShare = 0.02;
constexpr size_t kMostTunedAlone = 4;
constexpr size_t kMostRunsToSpecializeFor = 4;  // Each may add a version of a function.
constexpr size_t kMaxProfileBytes = size_t{1} << 30;
constexpr size_t kMaxPrintedProfileBytes = size_t{64} << 20;

std::map<size_t, Runs> CollectProfile(std::span<const Member> members, Build& build,
                                      base::Seconds timeout, const fs::path& work) {
  std::vector<Setting> settings(members.size());
  for (size_t i = 0; i < members.size(); ++i)
    settings[i].plan = {{service::InstrumentStep(i, work.native()) + ",default<O2>"}};
  const fs::path file = work / service::kProfileName;
  if (const auto failure = build.Make(settings))
    throw base::InputError("for the profile, " + *failure);
  base::WriteFileAtomically(file, "");  // The build may have run some of the code.
  const CommandResult result = build.Bench(timeout, kMaxPrintedProfileBytes);
  std::map<size_t, Runs> runs =
      service::RunsIn(base::ReadFile(file, kMaxProfileBytes) + result.out + result.err);
  fs::remove(file);
  if (!result.status.ok())
    throw base::InputError(
        std::format("{:.4000}", result.FailureText("for the profile, the benchmark")));
  if (runs.empty()) {
    throw base::InputError(
        "the benchmark left no profile. Its programs must end through exit() or by returning from "
        "main, and on another machine their standard error must come back");
  }
  return runs;
}

class BenchSearch {
 public:
  BenchSearch(std::span<const Member> members, Build& build, BuildStopwatch& stopwatch,
              const ProjectOptions& options, const fs::path& work)
      : stopwatch_(stopwatch), options_(options), steps_(members.size()) {
    for (size_t i = 0; i < members.size(); ++i) targets_.push_back(i);
    if (options.profile) {
      options.on_progress(0, "collecting a profile");
      UseProfile(CollectProfile(members, build, stopwatch.timeout(), work));
    } else {
      std::ranges::stable_sort(targets_, std::greater(),
                               [&](size_t i) { return fs::file_size(members[i].source); });
    }
  }

  BenchResult Run() {
    const int budget = options_.tune.budget.value_or(ProjectOptions::kDefaultBuilds);
    std::vector<size_t> alone = targets_;
    std::erase_if(alone, [&](size_t i) { return IsIdle(i); });
    alone.resize(targets_.size() > 1 ? std::min(alone.size(), kMostTunedAlone) : 0);
    const int for_all = alone.empty() ? budget : static_cast<int>(std::ceil(kSharedPart * budget));

    result_.own.resize(steps_.size());
    const CommonPlanSearch search = SearchFor(targets_);
    std::vector<plan::Plan> seeds(2, plan::Plan::Baseline());
    for (plan::Plan& seed : seeds) seed.Add({}, {std::string(plan::kProfileAction)});
    seeds.back().Add({}, {std::string(plan::kSpecializeAction)});
    plan::Plan shared = search.Run(kStrategy, for_all, seeds, "one setting for all");
    result_.setting = search.Weigh(shared);
    result_.shared = result_.own = With(targets_, shared);

    result_.own_ratios.assign(steps_.size(), 1);
    for (const size_t member : alone) {
      const int share = (budget - for_all) / static_cast<int>(alone.size());
      if (share == 0) break;
      const CommonPlanSearch own = SearchFor({member});
      const plan::Plan best = own.Run(kStrategy, share, {shared}, "a setting for one file");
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
    for (size_t i = 0; i < steps_.size(); ++i) activity.push_back(service::ActivityOf(runs[i]));
    const double total = std::max(1.0, std::reduce(activity.begin(), activity.end()));
    for (size_t i = 0; i < steps_.size(); ++i) {
      activity[i] /= total;
      if (IsIdle(i)) continue;
      steps_[i][std::string(plan::kProfileAction)] = service::ProfileStep(runs[i]);
      runs[i].resize(std::min(runs[i].size(), kMostRunsToSpecializeFor));
      if (options_.tune.job.liberties.specialize)
        steps_[i][std::string(plan::kSpecializeAction)] = service::SpecializeStep(runs[i]);
    }
    std::ranges::stable_sort(targets_, std::greater(), [&](size_t i) { return activity[i]; });
    if (!options_.shared) std::erase_if(targets_, [&](size_t i) { return IsIdle(i); });
  }

  // Among many equally busy files, none has a large share.
  bool IsIdle(size_t member) const {
    const std::vector<double>& activity = result_.activity;
    return !activity.empty() && activity[member] <= kBusyShare * std::ranges::max(activity);
  }

  // The settings so far, with this plan for some members.
  std::vector<Setting> With(const std::vector<size_t>& some, const plan::Plan& plan) {
    std::vector<Setting> settings = result_.own;
    for (const size_t member : some) {
      settings[member] = SettingOfCommon(
          plan, [&](std::string_view name) { return steps_[member][std::string(name)]; }, options_);
    }
    return settings;
  }

  CommonPlanSearch SearchFor(const std::vector<size_t>& some) {
    return {.options = options_,
            .compare =
                [this, some](const plan::Plan& challenger, const plan::Plan& holder) {
                  return stopwatch_.Compare(With(some, challenger), With(some, holder), kMargin);
                },
            .margin = kMargin,
            .suits =
                [this, some](const plan::Choice& choice) {
                  return (choice.name != plan::kProfileAction &&
                          choice.name != plan::kSpecializeAction) ||
                         std::ranges::any_of(some, [&](size_t member) {
                           return !steps_[member][choice.name].empty();
                         });
                }};
  }

  BuildStopwatch& stopwatch_;
  const ProjectOptions& options_;
  std::vector<RecordedSteps> steps_;  // By member.
  std::vector<size_t> targets_;       // The busiest first.
  BenchResult result_;
};

}  // namespace

BenchResult SearchWithBench(std::span<const Member> members, Build& build,
                            BuildStopwatch& stopwatch, const ProjectOptions& options,
                            const fs::path& work) {
  return BenchSearch(members, build, stopwatch, options, work).Run();
}

}  // namespace passgym::driver
