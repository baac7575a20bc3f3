// passgym-sanitize makes unoptimised IR trap where it would have undefined behaviour that a wrong
// size can cause: a false assumption, unreachable code, overflow, or too long a shift.
#pragma once

#include <optional>

#include <llvm/IR/PassManager.h>

namespace passgym::service {

struct SanitizePass : llvm::PassInfoMixin<SanitizePass> {
  static std::optional<SanitizePass> Parse(llvm::StringRef parameters);
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses);
};

}  // namespace passgym::service
