// A search of a large program. Each candidate would compile all of it, so the functions are dealt
// into parts, and each part is searched as a small program: a slice, see service/api/slice.h. The
// first part also settles the module's choices. Only the joined plan is compiled as a whole, and
// only that can become the result.
#pragma once

#include "search/journal.h"
#include "search/program_evaluator.h"
#include "search/tune.h"

namespace passgym::search {

// 1 if the program is to be searched as a whole.
int CountParts(const ProgramEvaluator& evaluator, int budget);

// `journal` may be null. If the search is stopped, `unpriced` gets the plan that joins the parts
// which are done.
void SearchInParts(int parts, const TuneOptions& options, ProgramEvaluator& evaluator,
                   Journal* journal, std::optional<plan::Plan>& unpriced);

}  // namespace passgym::search
