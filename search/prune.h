#pragma once

#include "search/strategy.h"

namespace passgym::search {

// Takes the module's choices and the opening's steps out of the best plan, one at a time, for as
// long as that costs nothing and the budget lasts.
void Prune(Evaluator& evaluator);

// Runs the strategy on all but a share of the budget, and prunes with that.
void SearchAndPrune(Strategy& strategy, Evaluator& evaluator, base::Rng& rng);

}  // namespace passgym::search
