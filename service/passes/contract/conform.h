// passgym-conform<F;...> closes every pipeline. It restores what other passes may have left undone,
// and keeps the back end's options from the functions that they would break. The functions are as
// for passgym-protect.
#pragma once

#include <optional>

#include <llvm/IR/PassManager.h>

#include "service/passes/context.h"
#include "service/passes/scope.h"

namespace passgym::service {

struct ConformPass : llvm::PassInfoMixin<ConformPass> {
  static std::optional<ConformPass> Parse(llvm::StringRef parameters, PassContext& context);
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;

  SiteSet out_of_line;
  PassContext* context;
};

}  // namespace passgym::service
