#include "training/rank/mining.h"

#include <algorithm>

#include "search/prune.h"
#include "search/strategy.h"
#include "training/rank/mutations.h"

namespace passgym {
namespace {

constexpr double kTrimmingChance = 0.25;
// The last part of a search only trims, as most of a winner's parts are idle.
constexpr double kTrimmingShare = 0.2;

Winner SearchForSpeed(const Evaluator& model, int budget, Rng& rng) {
  const auto given = std::span(model.actions()).first(model.given_action_count());
  Evaluator evaluator(model.problem(), {given.begin(), given.end()}, {.budget = budget});
  evaluator.HoldBack(kTrimmingShare / 2);
  FindStrategy(DefaultStrategy(Goal::kSpeed)).make()->Search(evaluator, rng);
  evaluator.HoldBack(0);
  Prune(evaluator);
  return {RecipeOf(evaluator.best(), evaluator),
          GainOf(evaluator.baseline_cost(), evaluator.best_cost())};
}

}  // namespace

std::vector<Winner> MineRecipes(TrainingProgram& program, int budget, Rng& rng) {
  const Evaluator& evaluator = program.evaluator();
  if (evaluator.objective().goal == Goal::kSpeed) return {SearchForSpeed(evaluator, budget, rng)};
  const std::vector<Idea> ideas = FunctionIdeas(evaluator);
  const Blueprint base = program.UsualBlueprint();
  const Recipe start = program.Start();
  std::vector<Recipe> best(program.size(), start);
  std::vector<double> best_gains = program.Gains(best);
  for (int round = 0; round < budget; ++round) {
    std::vector<Recipe> next;
    for (const Recipe& recipe : best) {
      const bool trims = round >= (1 - kTrimmingShare) * budget ||
                         (recipe != start && rng.Chance(kTrimmingChance));
      next.push_back(trims                      ? Trimmed(recipe, rng)
                     : program.is_by_function() ? VariedFunction(recipe, ideas, base, rng)
                                                : VariedModule(recipe, evaluator, rng));
    }
    const std::vector<double> gains = program.Gains(next);
    for (size_t i = 0; i < best.size(); ++i) {
      // An option that is idle here may still be of use elsewhere.
      const bool is_tidier = PartsOf(next[i]) < PartsOf(best[i]) &&
                             std::ranges::includes(next[i].options, start.options);
      if (gains[i] < best_gains[i] || (gains[i] == best_gains[i] && !is_tidier)) continue;
      best[i] = next[i];
      best_gains[i] = gains[i];
    }
  }
  std::vector<Winner> winners;
  for (const Example& example : program.Examples())
    winners.push_back({best[winners.size()], example.weight * best_gains[winners.size()]});
  return winners;
}

}  // namespace passgym
