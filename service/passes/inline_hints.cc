#include "service/passes/inline_hints.h"

#include "service/passes/contract/required_inlining.h"

namespace passgym {
namespace {

// LLVM skips these tests for a call that is marked `alwaysinline`.
bool MayInline(const llvm::CallBase& call, const llvm::Function& callee) {
  const llvm::Function& caller = *call.getCaller();
  const auto agree_on = [&](llvm::StringRef name) {
    return caller.getFnAttribute(name) == callee.getFnAttribute(name);
  };
  return call.getCalledFunction() == &callee && &caller != &callee && !call.isNoInline() &&
         !callee.isInterposable() && !caller.hasOptNone() && agree_on("target-cpu") &&
         agree_on("target-features") && agree_on("no-builtins") &&
         caller.nullPointerIsDefined() == callee.nullPointerIsDefined() &&
         llvm::AttributeFuncs::areInlineCompatible(caller, callee);
}

}  // namespace

std::optional<AlwaysInlinePass> AlwaysInlinePass::Parse(llvm::StringRef names) {
  return AlwaysInlinePass{.callees = FunctionSet(names)};
}

llvm::PreservedAnalyses AlwaysInlinePass::run(llvm::Module& module,
                                              llvm::ModuleAnalysisManager& /*analyses*/) const {
  for (llvm::Function& callee : module) {
    if (callee.isDeclaration() || !callees.Has(callee)) continue;
    for (llvm::User* user : callee.users()) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call != nullptr && MayInline(*call, callee))
        call->addFnAttr(llvm::Attribute::AlwaysInline);
    }
  }
  return llvm::PreservedAnalyses::none();
}

std::optional<NeverInlinePass> NeverInlinePass::Parse(llvm::StringRef names) {
  return NeverInlinePass{.callees = FunctionSet(names)};
}

llvm::PreservedAnalyses NeverInlinePass::run(llvm::Module& module,
                                             llvm::ModuleAnalysisManager& /*analyses*/) const {
  const FunctionGroup required = MustBeInlined(module);
  for (llvm::Function& callee : module) {
    // Without a body of its own in this object, a call might not link.
    if (callee.isDeclarationForLinker() || !callees.Has(callee) || required.contains(&callee))
      continue;
    // passgym-conform could not make it private, so the call might bind to another file's code.
    const bool stays_visible =
        !callee.hasLocalLinkage() && (!callee.isDiscardableIfUnused() || callee.hasAddressTaken());
    if (stays_visible && callee.hasFnAttribute(llvm::Attribute::AlwaysInline)) continue;
    callee.removeFnAttr(llvm::Attribute::AlwaysInline);
    callee.addFnAttr(llvm::Attribute::NoInline);
  }
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym
