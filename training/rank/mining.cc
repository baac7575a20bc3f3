#include "training/rank/mining.h"

#include "search/prune.h"
#include "search/strategy.h"

namespace passgym {

std::vector<Winner> MinePlans(TrainingProgram& program, int budget, Rng& rng) {
  ProgramEvaluator evaluator(program.problem(), program.actions(), {.budget = budget});
  SearchAndPrune(*FindStrategy(DefaultStrategy(evaluator.space().goal)).make(), evaluator, rng);

  // A part is priced again without the rest, as that is how a portfolio will use it.
  const std::vector<plan::Plan> parts = program.Split(evaluator.best());
  const std::vector<double> gains = program.Gains(parts);
  std::vector<Winner> winners;
  for (const Example& example : program.Examples())
    winners.push_back({parts[winners.size()], example.weight * gains[winners.size()]});
  return winners;
}

}  // namespace passgym
