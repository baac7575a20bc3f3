// Random changes to a candidate, for the strategies that search by small steps.
#pragma once

#include "search/evaluator.h"
#include "service/support/rng.h"

namespace passgym {

// About half of all actions do nothing where they land, and some pay only together, so a single
// edit would waste most of the budget.
inline constexpr int kMostEdits = 16;

// After 1 to `most_edits` insertions, removals and replacements.
Candidate Edited(Candidate candidate, int action_count, Rng& rng, int most_edits = kMostEdits);

}  // namespace passgym
