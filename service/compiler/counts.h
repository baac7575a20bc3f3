// The count vectors. Each is summed over the module, unreachable blocks included.
#pragma once

#include <llvm/IR/Module.h>

#include "service/api/feature_names.h"

namespace passgym {

// These two mean what they do in CompilerGym 0.2.5, wherever LLVM has changed since.
InstCounts CountInstructions(const llvm::Module& module);
AutophaseCounts CountAutophase(const llvm::Module& module);

// Ours: loops, memory access patterns, floating-point and vector work, and calls.
FeatureCounts CountFeatures(llvm::Module& module);

}  // namespace passgym
