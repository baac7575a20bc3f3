#include "models/training/rank/ground.h"

#include <algorithm>
#include <climits>

#include "models/training/rank/mutations.h"
#include "search/prune.h"
#include "search/strategy.h"

namespace passgym {
namespace {

// Up to this many instructions, code counts by its size. Beyond it, a few giants would decide all.
constexpr double kFullWeight = 500;
constexpr double kTrimmingChance = 0.25;
// The last part of a search only trims, as most of a winner's parts are idle.
constexpr double kTrimmingShare = 0.2;

double WeightOf(double instructions) { return std::min(instructions / kFullWeight, 1.0); }

}  // namespace

Ground::Ground(const JobOptions& options, const std::vector<Action>& actions, const Level& level)
    : job_(options),
      actions_(actions),
      level_(level),
      evaluator_(job_.problem(), actions, {.budget = INT_MAX}),
      survey_(job_.problem()),
      cook_(job_.problem(), survey_.graph()),
      usual_(UsualRecipe(evaluator_)) {
  if (level.is_by_function)
    usual_costs_ = evaluator_.Appraise(Query{cook_.Prepare(usual_).Spell(), false, true}).functions;
  families_ = cook_.Families(level.is_by_function ? usual_costs_ : survey_.Left());
}

std::vector<Example> Ground::Examples() const {
  FunctionCosts left = survey_.Left();
  if (!level_.is_by_function) {
    double instructions = 1;
    for (const auto& [function, count] : left) instructions += count;
    return {{survey_.OfModule(),
             evaluator_.objective().goal == Goal::kSize ? WeightOf(instructions) : 1}};
  }
  std::vector<Example> examples;
  examples.reserve(size());
  for (const auto& [function, family] : families_)
    examples.push_back({survey_.OfFunction(function, family), WeightOf(1 + left[function])});
  return examples;
}

std::vector<double> Ground::Gains(std::span<const Recipe> recipes) {
  Menu menu;
  for (size_t i = 0; const auto& [function, family] : families_)
    Serve(level_.is_by_function ? recipes[i++].tweaks : level_.tweaks, family, menu);
  if (!level_.is_by_function) {
    const double cost =
        evaluator_.Appraise(Query{cook_.Prepare(recipes.front(), menu).Spell()}).cost;
    return {GainOf(evaluator_.baseline_cost(), cost)};
  }
  const Appraisal appraisal =
      evaluator_.Appraise(Query{cook_.Prepare(usual_, menu).Spell(), false, true});
  if (appraisal.failed) return std::vector(size(), kWorstGain);
  const std::map<std::string, double> by_name = cook_.Gains(usual_costs_, appraisal.functions);
  std::vector<double> gains;
  gains.reserve(size());
  for (const auto& [function, family] : families_) gains.push_back(by_name.at(function));
  return gains;
}

Recipe Ground::Start() const { return level_.is_by_function ? Recipe() : usual_; }

std::vector<Winner> Ground::Mine(int budget, Rng& rng) {
  // An evaluator adopts the steps of its best pipelines as actions, and these name functions.
  Evaluator fresh(job_.problem(), actions_, {.budget = budget});
  if (fresh.objective().goal == Goal::kSpeed) {
    fresh.HoldBack(kTrimmingShare / 2);
    FindStrategy(DefaultStrategy(Goal::kSpeed)).make()->Search(fresh, rng);
    fresh.HoldBack(0);
    Prune(fresh);
    return {{RecipeOf(fresh.best(), fresh), GainOf(fresh.baseline_cost(), fresh.best_cost())}};
  }
  const std::vector<Idea> ideas = FunctionIdeas(fresh);
  const Blueprint base = cook_.Prepare(usual_);
  std::vector<Recipe> best(size(), Start());
  std::vector<double> best_gains = Gains(best);
  for (int round = 0; round < budget && size() > 0; ++round) {
    std::vector<Recipe> next;
    for (const Recipe& recipe : best) {
      const bool trims = round >= (1 - kTrimmingShare) * budget ||
                         (recipe != Start() && rng.Chance(kTrimmingChance));
      next.push_back(trims                   ? Trimmed(recipe, rng)
                     : level_.is_by_function ? VariedFunction(recipe, ideas, base, rng)
                                             : VariedModule(recipe, fresh, rng));
    }
    const std::vector<double> gains = Gains(next);
    for (size_t i = 0; i < size(); ++i) {
      // An option that is idle here may still be of use elsewhere.
      const bool is_tidier = PartsOf(next[i]) < PartsOf(best[i]) &&
                             std::ranges::includes(next[i].options, Start().options);
      if (gains[i] < best_gains[i] || (gains[i] == best_gains[i] && !is_tidier)) continue;
      best[i] = next[i];
      best_gains[i] = gains[i];
    }
  }
  std::vector<Winner> winners;
  for (const Example& example : Examples())
    winners.push_back({best[winners.size()], example.weight * best_gains[winners.size()]});
  return winners;
}

}  // namespace passgym
