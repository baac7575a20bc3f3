#pragma once

#include "search/evaluator.h"

namespace passgym {

// Tries a few pipelines that leave out the baseline's inliner. Edits of the baseline rarely get
// there, yet code that forces much inlining is far smaller without it.
void TryOpenings(Evaluator& evaluator);

}  // namespace passgym
