// Calls that are not in tail position, but may be once helpers are inlined and values folded.
#pragma once

#include "service/passes/contract/functions.h"

namespace passgym::service {

// Whether all that follows it may come to nothing. If so, `helpers` gets the functions that would
// have to be inlined for that.
bool IsNearTailPosition(const llvm::CallBase& call, FunctionGroup& helpers);

}  // namespace passgym::service
