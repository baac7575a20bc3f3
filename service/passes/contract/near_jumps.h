// Calls that are not in tail position, but may be once helpers are inlined and values folded.
#pragma once

#include "service/passes/contract/functions.h"

namespace passgym::service {

// Whether all that follows it may come to nothing.
bool IsNearTailPosition(const llvm::CallBase& call, bool inlines_helpers);

}  // namespace passgym::service
