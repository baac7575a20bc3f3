#include "search/strategies/random_search.h"

namespace passgym {
namespace {

constexpr int kMaxActionsPerSide = 15;

}  // namespace

void RandomSearch::Search(Evaluator& evaluator, Rng& rng) {
  const auto next = [&](Rng& dice) {
    Candidate candidate = evaluator.baseline();
    for (const bool before : {true, false}) {
      for (int count = dice.Between(0, kMaxActionsPerSide); count > 0; --count) {
        candidate.insert(before ? candidate.begin() : candidate.end(),
                         dice.Between(0, evaluator.action_count() - 1));
      }
    }
    return candidate;
  };
  while (!evaluator.Exhausted()) {
    evaluator.Foresee(next, rng);
    evaluator.Evaluate(next(rng));
  }
}

}  // namespace passgym
