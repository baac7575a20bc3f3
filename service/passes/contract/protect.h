// passgym-protect<LEVEL|F;...> opens every pipeline. It settles whatever would behave otherwise
// with more or less inlining and unrolling than the user's own build has, so that any passes may
// follow. Most modules have nothing of the kind, and it leaves those as they are.
//
// LEVEL is that build's, with `;fast-math` after it if floats may change. The functions are the
// inline ones that it leaves out of line; naming too few costs only bytes.
#pragma once

#include <optional>

#include <llvm/IR/PassManager.h>

#include "service/passes/contract/preemption.h"
#include "service/passes/contract/reference.h"
#include "service/passes/scope.h"

namespace passgym::service {

struct ProtectPass : llvm::PassInfoMixin<ProtectPass> {
  static std::optional<ProtectPass> Parse(llvm::StringRef parameters, const PassContext& context);
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;

  Reference reference;
  bool keeps_floats;
  SiteSet out_of_line;
  const Bindings* known_bindings = nullptr;  // Saves working them out.
};

}  // namespace passgym::service
