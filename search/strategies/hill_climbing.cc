#include "search/strategies/hill_climbing.h"

#include "search/edits.h"

namespace passgym {

void HillClimbing::Search(Evaluator& evaluator, Rng& rng) {
  const auto next = [&](Rng& dice) {
    return Edited(evaluator.best(), evaluator.action_count(), dice);
  };
  while (!evaluator.Exhausted()) {
    evaluator.Foresee(next, rng);  // Most edits fail, and then these are the next.
    evaluator.Evaluate(next(rng));
  }
}

}  // namespace passgym
