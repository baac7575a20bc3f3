#include "search/random_search.h"

namespace passgym {
namespace {

constexpr int kMaxActionsPerSide = 15;

}  // namespace

void RandomSearch::Search(Evaluator& evaluator, Rng& rng) {
  while (!evaluator.Exhausted()) {
    Candidate candidate = evaluator.baseline();
    for (const bool before : {true, false}) {
      for (int count = rng.Between(0, kMaxActionsPerSide); count > 0; --count) {
        candidate.insert(before ? candidate.begin() : candidate.end(),
                         rng.Between(0, evaluator.action_count() - 1));
      }
    }
    evaluator.Evaluate(candidate);
  }
}

}  // namespace passgym
