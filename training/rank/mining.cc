#include "training/rank/mining.h"

#include "search/prune.h"
#include "search/strategy.h"

namespace passgym::training {

std::vector<Winner> MinePlans(TrainingProgram& program, int budget, base::Rng& rng) {
  search::ProgramEvaluator evaluator(program.problem(), program.actions(), {.budget = budget});
  search::SearchAndPrune(
      *search::FindStrategy(search::DefaultStrategy(evaluator.space().goal)).make(), evaluator,
      rng);

  // A part is priced again without the rest, as that is how a portfolio will use it.
  const std::vector<plan::Plan> parts = program.Split(evaluator.best());
  const std::vector<double> gains = program.Gains(parts);
  std::vector<Winner> winners;
  for (const Example& example : program.Examples())
    winners.push_back({parts[winners.size()], example.weight * gains[winners.size()]});
  return winners;
}

}  // namespace passgym::training
