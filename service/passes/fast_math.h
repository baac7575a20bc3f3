// passgym-fast-math<FLAG;...> sets fast-math flags on every floating-point operation, as clang's
// front end would have, so it works on IR as well.
#pragma once

#include <optional>

#include <llvm/IR/FMF.h>
#include <llvm/IR/PassManager.h>

namespace passgym::service {

struct FastMathPass : llvm::PassInfoMixin<FastMathPass> {
  static std::optional<FastMathPass> Parse(llvm::StringRef parameters);
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;

  llvm::FastMathFlags flags;
};

}  // namespace passgym::service
