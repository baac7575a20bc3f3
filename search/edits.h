// Random changes to a candidate, for the strategies that search by small steps.
#pragma once

#include "base/rng.h"
#include "search/evaluator.h"

namespace passgym {

// About half of all actions do nothing where they land, and some pay only together, so a single
// edit would waste most of the budget.
inline constexpr int kMostEdits = 16;

// After 1 to `most_edits` insertions, removals and replacements.
Candidate Edited(Candidate candidate, int action_count, Rng& rng, int most_edits = kMostEdits);

// Whether the action is the baseline or one of its stages.
bool IsFromBaseline(int action, const Evaluator& evaluator);

// With the baseline, or one stage of it, replaced by some of the stages. Much code is smaller
// without one of them, and single edits seldom get there. Unchanged if the actions have no stages.
Candidate Restaged(Candidate candidate, const Evaluator& evaluator, Rng& rng);
inline constexpr double kRestagingChance = 0.25;

// Edited and at times restaged, for strategies that build on more than the best candidate. A long
// one also loses a few steps, or it would grow without end. It seldom loses all of the baseline.
Candidate Mutated(const Candidate& candidate, const Evaluator& evaluator, Rng& rng,
                  int most_edits = kMostEdits);

}  // namespace passgym
