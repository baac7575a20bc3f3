// passgym-attribute<NAME> changes how the back end treats a function, but not what it does.
// It leaves out functions with a calling convention of their own.
#pragma once

#include <optional>

#include <llvm/IR/PassManager.h>

namespace passgym {

struct AttributePass : llvm::PassInfoMixin<AttributePass> {
  static std::optional<AttributePass> Parse(llvm::StringRef name);
  llvm::PreservedAnalyses run(llvm::Function& function,
                              llvm::FunctionAnalysisManager& analyses) const;

  void (*change)(llvm::Function&);
};

}  // namespace passgym
