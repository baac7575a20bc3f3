#include "search/hill_climbing.h"

namespace passgym {
namespace {

// About half of all actions do nothing where they land, and some pay only together, so a single
// edit would waste most of the budget.
constexpr int kMaxEdits = 16;
constexpr double kInsertionChance = 0.8;

void Edit(Candidate& candidate, int action_count, Rng& rng) {
  const int action = rng.Between(0, action_count - 1);
  const int size = static_cast<int>(candidate.size());
  if (size == 0 || rng.Chance(kInsertionChance)) {
    candidate.insert(candidate.begin() + rng.Between(0, size), action);
  } else if (const auto place = candidate.begin() + rng.Between(0, size - 1); rng.Chance(0.5)) {
    candidate.erase(place);
  } else {
    *place = action;
  }
}

}  // namespace

void HillClimbing::Search(Evaluator& evaluator, Rng& rng) {
  while (!evaluator.Exhausted()) {
    Candidate candidate = evaluator.best();
    for (int edits = rng.Between(1, kMaxEdits); edits > 0; --edits) {
      Edit(candidate, evaluator.action_count(), rng);
    }
    evaluator.Evaluate(candidate);
  }
}

}  // namespace passgym
