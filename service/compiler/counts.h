// The count vectors. Each is counted by function, unreachable blocks included.
#pragma once

#include <llvm/IR/Function.h>

#include "models/feature_names.h"

namespace llvm {
class TargetLibraryInfoImpl;
}  // namespace llvm

namespace passgym::service {

// These two mean what they do in CompilerGym 0.2.5, wherever LLVM has changed since. They
// leave TotalFuncs, which includes declarations, to the caller.
models::InstCounts CountInstructions(const llvm::Function& function);
models::AutophaseCounts CountAutophase(const llvm::Function& function);

// Ours: loops, memory access patterns, floating-point and vector work, and calls.
models::FeatureCounts CountFeatures(llvm::Function& function,
                                    const llvm::TargetLibraryInfoImpl& library);

// One feature depends on the function's callers.
void AddFeatures(const llvm::Function& function, const models::FeatureCounts& counts,
                 models::FeatureCounts& total);

}  // namespace passgym::service
