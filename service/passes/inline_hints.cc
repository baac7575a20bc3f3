#include "service/passes/inline_hints.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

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

// Whether it behaves otherwise in a frame of its own, as a wrapper around alloca does.
bool NeedsCallersFrame(const llvm::Instruction& instruction) {
  if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    return !slot->isStaticAlloca() || slot->isArrayAllocation();
  }
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr) return false;
  return call->isInlineAsm() || call->hasFnAttr(llvm::Attribute::ReturnsTwice) ||
         llvm::is_contained({llvm::Intrinsic::returnaddress, llvm::Intrinsic::frameaddress,
                             llvm::Intrinsic::addressofreturnaddress, llvm::Intrinsic::is_constant,
                             llvm::Intrinsic::objectsize},
                            call->getIntrinsicID());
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
  for (llvm::Function& callee : module) {
    // Without a body of its own in this object, a call might not link.
    if (callee.isDeclarationForLinker() || !callees.Has(callee)) continue;
    if (callee.hasFnAttribute(llvm::Attribute::AlwaysInline) &&
        llvm::any_of(instructions(callee), NeedsCallersFrame)) {
      continue;
    }
    callee.removeFnAttr(llvm::Attribute::AlwaysInline);
    callee.addFnAttr(llvm::Attribute::NoInline);
  }
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym
