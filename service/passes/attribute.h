// passgym-attribute<NAME> changes how passes and the back end treat a function, but not what it
// does. It leaves out naked functions, interrupt handlers and other calling conventions.
#pragma once

#include <optional>

#include <llvm/IR/PassManager.h>

#include "service/passes/context.h"

namespace passgym::service {

struct AttributePass : llvm::PassInfoMixin<AttributePass> {
  static std::optional<AttributePass> Parse(llvm::StringRef name, PassContext& context);
  llvm::PreservedAnalyses run(llvm::Function& function,
                              llvm::FunctionAnalysisManager& analyses) const;

  std::function<void(llvm::Function&)> change;
};

}  // namespace passgym::service
