// Loops, memory access patterns, floating-point and vector work, and calls.
#pragma once

#include <llvm/IR/Function.h>

#include "models/feature_names.h"

namespace llvm {
class TargetLibraryInfoImpl;
}  // namespace llvm

namespace passgym::service {

models::FeatureCounts CountFeatures(llvm::Function& function,
                                    const llvm::TargetLibraryInfoImpl& library);

// One feature depends on the function's callers.
void AddFeatures(const llvm::Function& function, const models::FeatureCounts& counts,
                 models::FeatureCounts& total);

}  // namespace passgym::service
