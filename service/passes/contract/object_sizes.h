// Clause 2. A fortify check exists only where the size of its buffer is known, and inlining or
// constant propagation may be what makes it known.
#pragma once

#include <string>

#include "service/passes/contract/functions.h"

namespace passgym::service {

// Such as "__strcpy_chk 16", or "__strcpy_chk ?" if the size is worked out at run time. Empty if it
// is no check, or one that cannot fail for want of a size.
std::string SizeCheckIn(const llvm::CallBase& call);

// The functions to which the reference's passes give more checks, with those that they need for it.
FunctionGroup GainingChecks(llvm::Module& module, llvm::Module& reference);

}  // namespace passgym::service
