#pragma once

#include <optional>

#include <llvm/IR/PassManager.h>

namespace passgym::service {

// passgym-outline asks the link's back end for the outliner of outliner.h. For
// WebAssembly and Thumb, it runs that of ir_outliner.h at once.
struct OutlinePass : llvm::PassInfoMixin<OutlinePass> {
  static std::optional<OutlinePass> Parse(llvm::StringRef /*parameters*/) { return OutlinePass(); }

  // NOLINTNEXTLINE(readability-identifier-naming)
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses);
};

bool AsksForOutliner(const llvm::Module& module);

}  // namespace passgym::service
