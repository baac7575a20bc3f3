// passgym-always-inline<SITE;...> and passgym-never-inline<SITE;...> settle whether later inliners
// inline these calls, or all calls to these functions. A call's mark goes wherever it is copied.
#pragma once

#include <optional>

#include <llvm/IR/PassManager.h>

#include "service/passes/scope.h"

namespace passgym::service {

// Leaves the calls that the source forbids to inline, or whose callee has another processor, mode,
// library or hardening than its caller, or a large frame.
struct AlwaysInlinePass : llvm::PassInfoMixin<AlwaysInlinePass> {
  static std::optional<AlwaysInlinePass> Parse(llvm::StringRef names);
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;

  SiteSet sites;
};

// Overrides `always_inline` only where nothing can depend on it but speed.
struct NeverInlinePass : llvm::PassInfoMixin<NeverInlinePass> {
  static std::optional<NeverInlinePass> Parse(llvm::StringRef names);
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;

  SiteSet sites;
};

}  // namespace passgym::service
