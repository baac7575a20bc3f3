// Leaves users' IR as clang would have before its first pass. Running it twice does no harm.
#pragma once

#include <optional>

#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>

#include "plan/goal.h"

namespace passgym::service {

// Lifts the optnone and noinline that -O0 puts on every function, but not the source's own. Adds
// the size attributes if that is the goal, and drops the names of local values for good. Returns
// the number of functions on which it lifted any.
int PrepareModule(llvm::Module& module, plan::Goal goal);

// passgym-prepare, or passgym-prepare<speed>.
struct PreparePass : llvm::PassInfoMixin<PreparePass> {
  static std::optional<PreparePass> Parse(llvm::StringRef parameters);
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;

  plan::Goal goal = plan::Goal::kSize;
};

}  // namespace passgym::service
