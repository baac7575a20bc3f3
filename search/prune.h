#pragma once

#include "search/evaluator.h"

namespace passgym {

// Takes the module's choices and the opening's steps out of the best plan, one at a time, for as
// long as that costs nothing and the budget lasts.
void Prune(Evaluator& evaluator);

}  // namespace passgym
