#pragma once

#include "search/evaluator.h"

namespace passgym {

// Removes steps from the best candidate for as long as that costs nothing and the budget lasts.
void Prune(Evaluator& evaluator);

}  // namespace passgym
