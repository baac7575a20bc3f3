#include "search/edits.h"

namespace passgym {
namespace {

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

Candidate Edited(Candidate candidate, int action_count, Rng& rng, int most_edits) {
  for (int edits = rng.Between(1, most_edits); edits > 0; --edits) {
    Edit(candidate, action_count, rng);
  }
  return candidate;
}

}  // namespace passgym
