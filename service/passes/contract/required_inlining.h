// The inlining that a program depends on, whatever its -O level.
#pragma once

#include <optional>

#include <llvm/IR/PassManager.h>

#include "service/passes/contract/functions.h"

namespace passgym::service {

// Whether it matters that this direct call is inlined or not.
// The caller's section, frame or hardening is to cover the code. Or the two are for different
// processors, which pass vectors in different registers.
bool IsPartOfCaller(const llvm::CallBase* call);

// The functions that the source has forced inline, and that behave otherwise out of line.
FunctionGroup MustBeInlined(llvm::Module& module);

// Whether it asks for the size of a buffer, as the wrappers of _FORTIFY_SOURCE do.
bool AsksForSize(llvm::Function& function);

// Folds what needs no look at another function, as every -O level does first.
void FoldWhatIsInSight(llvm::Function& function, llvm::ModuleAnalysisManager& analyses);

// passgym-inline-required inlines those functions, and settles the buffer sizes that are then in
// sight. It is a part of passgym-protect.
struct InlineRequiredPass : llvm::PassInfoMixin<InlineRequiredPass> {
  static std::optional<InlineRequiredPass> Parse(llvm::StringRef parameters);
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses);
};

}  // namespace passgym::service
