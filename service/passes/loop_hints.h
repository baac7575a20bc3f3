// passgym-loops<HINT=N;...> marks a function's loops as `#pragma clang loop` would, for the
// vectoriser and the unrollers that run later.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <llvm/IR/PassManager.h>

namespace passgym::service {

struct LoopHintsPass : llvm::PassInfoMixin<LoopHintsPass> {
  static std::optional<LoopHintsPass> Parse(llvm::StringRef parameters);
  llvm::PreservedAnalyses run(llvm::Function& function,
                              llvm::FunctionAnalysisManager& analyses) const;

  std::string only;  // A function's name, or empty for all.
  std::vector<std::pair<std::string, unsigned>> hints;
};

}  // namespace passgym::service
