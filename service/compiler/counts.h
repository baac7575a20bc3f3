// The count vectors. Each is counted by function, unreachable blocks included.
#pragma once

#include <llvm/IR/Function.h>

#include "service/passes/features/general_counts.h"

namespace passgym::service {

// These two mean what they do in CompilerGym 0.2.5, wherever LLVM has changed since. They
// leave TotalFuncs, which includes declarations, to the caller.
models::InstCounts CountInstructions(const llvm::Function& function);
models::AutophaseCounts CountAutophase(const llvm::Function& function);

}  // namespace passgym::service
