#include "search/comparing/claims.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "search/comparing/comparison.h"
#include "search/comparing/record.h"

namespace passgym::search {
namespace {

using Strings = std::vector<std::string>;

// A speed-up may lie this far outside the replay's own interval. Seconds drift much more.
constexpr double kSpeedupNoise = 1.1;
constexpr double kSecondsNoise = 2;

// A spreadsheet drops the last digits.
bool IsSame(double a, double b) { return std::abs(a - b) <= 1e-9 * std::max(1.0, std::abs(b)); }

bool IsOrderly(const Run& run) {
  const auto goes_back = [](const CurvePoint& before, const CurvePoint& after) {
    return after.evaluations < before.evaluations || after.seconds < before.seconds ||
           after.cost >= before.cost;
  };
  return std::ranges::adjacent_find(run.curve, goes_back) == run.curve.end() &&
         (run.curve.empty() || run.curve.back().evaluations <= run.evaluations);
}

// Where tools, plugins and headers lie differs between machines.
Strings WithoutPaths(Strings args) {
  std::erase_if(args, [](const std::string& arg) {
    return arg.find('/') != std::string::npos && !arg.starts_with("-passes=");
  });
  return args;
}

Strings CheckCosts(const Run& run, const Report& replay) {
  Strings wrong;
  const auto check = [&](std::string_view what, double claimed, double found) {
    if (IsSame(claimed, found)) return;
    wrong.push_back(
        std::format("the {} is {} {}, not {}", what, found, replay.objective->unit, claimed));
  };
  check("baseline", *run.baseline, replay.baseline);
  check("cost", *run.cost, replay.cost);
  return wrong;
}

Strings CheckTimes(const Run& run, const Report& replay, bool same_cpu) {
  Strings wrong;
  const double drift = *run.baseline / replay.baseline;
  if (same_cpu && !(drift >= 1 / kSecondsNoise && drift <= kSecondsNoise)) {
    wrong.push_back(std::format("the baseline is {}, not {}",
                                env::CostText(replay.baseline, *replay.objective),
                                env::CostText(*run.baseline, *replay.objective)));
  }
  const service::Speedup& found = *replay.speedup;
  const double claimed = *run.baseline / *run.cost;
  if (!(claimed >= found.low / kSpeedupNoise && claimed <= found.high * kSpeedupNoise)) {
    wrong.push_back(std::format("the speed-up is {:.3f}x ({:.3f} to {:.3f}), not {:.3f}x",
                                found.value(), found.low, found.high, claimed));
  }
  return wrong;
}

}  // namespace

Strings CheckBookkeeping(const Run& run, const Settings& settings) {
  Strings wrong;
  if (settings.budget && run.evaluations > *settings.budget) {
    wrong.push_back(
        std::format("{} evaluations are over the budget of {}", run.evaluations, *settings.budget));
  }
  const double saving = Report{.baseline = *run.baseline, .cost = *run.cost}.Saving();
  if (!IsSame(*run.saving, saving)) {
    wrong.push_back(std::format("its baseline and cost make a saving of {:.6g}, not {:.6g}", saving,
                                *run.saving));
  }
  if (!IsOrderly(run)) wrong.emplace_back("the curve is not a best so far within its evaluations");
  return wrong;
}

Strings CheckAgainstReplay(const Run& run, const Report& replay, bool same_cpu) {
  Strings wrong = replay.speedup ? CheckTimes(run, replay, same_cpu) : CheckCosts(run, replay);
  if (WithoutPaths(run.opt_args) != WithoutPaths(replay.opt_args)) {
    wrong.emplace_back("opt_args are not those of its passes");
  }
  if (WithoutPaths(run.codegen_args) != WithoutPaths(replay.codegen_args)) {
    wrong.emplace_back("codegen_args are not those of its flags and passes");
  }
  return wrong;
}

Strings CheckStandings(const std::vector<Standing>& claimed, const Results& results) {
  const std::vector<Standing> found = Comparison(results).standings;
  if (!std::ranges::equal(claimed, found, {}, &Standing::strategy, &Standing::strategy)) {
    return {"standings: the runs rank the strategies otherwise"};
  }
  Strings wrong;
  for (size_t i = 0; i < found.size(); ++i) {
    const Record theirs = ToRecord(claimed[i]);
    const Record ours = ToRecord(found[i]);
    for (const auto& [name, value] : ours.items()) {
      const Record& claim = theirs[name];
      if (claim.is_number() && value.is_number() ? IsSame(claim, value) : claim == value) continue;
      wrong.push_back(std::format("standings: the runs of {} make its {} {}, not {}",
                                  found[i].strategy, name, value.dump(), claim.dump()));
    }
  }
  return wrong;
}

}  // namespace passgym::search
