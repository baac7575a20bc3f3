#include "service/passes/contract/required_inlining.h"

#include <vector>

#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SROA.h>

namespace passgym::service {
namespace {

using llvm::Attribute;

// By the callee's `always_inline` or by the caller's `flatten`.
bool IsForced(const llvm::CallBase* call) {
  return call->getCalledFunction() != nullptr && !call->getCalledFunction()->isDeclaration() &&
         call->hasFnAttr(Attribute::AlwaysInline);
}

// As a wrapper around alloca or __builtin_constant_p does.
bool NeedsCaller(const llvm::Instruction& instruction) {
  if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
    return !slot->isStaticAlloca() || slot->isArrayAllocation();
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call != nullptr && (call->getIntrinsicID() == llvm::Intrinsic::is_constant ||
                             call->getIntrinsicID() == llvm::Intrinsic::objectsize);
}

}  // namespace

bool IsPartOfCaller(const llvm::CallBase* call) {
  const llvm::Function& caller = *call->getCaller();
  const llvm::Function& callee = *call->getCalledFunction();
  const auto differ_in = [&](auto name) {
    return caller.getFnAttribute(name) != callee.getFnAttribute(name);
  };
  const auto is_vector = [](const llvm::Type* type) { return type->isVectorTy(); };
  return HasOwnSection(caller) || !HasUsualFrame(caller) ||
         caller.hasStackProtectorFnAttr() != callee.hasStackProtectorFnAttr() ||
         differ_in(Attribute::SpeculativeLoadHardening) || differ_in("zero-call-used-regs") ||
         differ_in("instrument-function-entry-inlined") ||
         (differ_in("target-features") &&
          llvm::any_of(callee.getFunctionType()->subtypes(), is_vector));
}

FunctionGroup MustBeInlined(llvm::Module& module) {
  FunctionGroup found;
  const auto add_callees = [&](llvm::Function& caller, bool of_all_calls) {
    for (const llvm::CallBase* call : CallsIn(caller)) {
      if (IsForced(call) && (of_all_calls || IsPartOfCaller(call)))
        found.insert(call->getCalledFunction());
    }
  };
  for (llvm::Function& function : module) add_callees(function, false);
  // NOLINTNEXTLINE(modernize-loop-convert): it grows.
  for (size_t i = 0; i < found.size(); ++i) add_callees(*found[i], true);

  for (llvm::Function& function : module) {
    if (llvm::any_of(CallsTo(function), IsForced) &&
        (SeesItsFrame(function) || llvm::any_of(instructions(function), NeedsCaller))) {
      found.insert(&function);
    }
  }
  for (size_t i = 0; i < found.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    for (llvm::CallBase* call : CallsTo(*found[i])) {
      if (IsForced(call) && llvm::any_of(CallsTo(*call->getCaller()), IsForced))
        found.insert(call->getCaller());
    }
  }
  return found;
}

bool AsksForSize(llvm::Function& function) {
  return llvm::any_of(CallsIn(function), [](const llvm::CallBase* call) {
    return call->getIntrinsicID() == llvm::Intrinsic::objectsize;
  });
}

void FoldWhatIsInSight(llvm::Function& function, llvm::ModuleAnalysisManager& analyses) {
  if (function.hasOptNone()) return;
  llvm::FunctionPassManager passes;
  passes.addPass(llvm::SROAPass(llvm::SROAOptions::PreserveCFG));
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::InstCombinePass());
  passes.run(function,
             analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(*function.getParent())
                 .getManager());
}

std::optional<InlineRequiredPass> InlineRequiredPass::Parse(llvm::StringRef parameters) {
  return parameters.empty() ? std::optional(InlineRequiredPass()) : std::nullopt;
}

llvm::PreservedAnalyses InlineRequiredPass::run(llvm::Module& module,
                                                llvm::ModuleAnalysisManager& analyses) {
  const FunctionGroup required = MustBeInlined(module);
  if (!required.empty()) {
    std::vector<llvm::WeakVH> spared;
    for (llvm::Function& function : module) {
      if (required.contains(&function) || !function.hasFnAttribute(Attribute::AlwaysInline))
        continue;
      function.removeFnAttr(Attribute::AlwaysInline);
      spared.emplace_back(&function);
    }
    llvm::AlwaysInlinerPass().run(module, analyses);
    analyses.invalidate(module, llvm::PreservedAnalyses::none());
    for (const llvm::WeakVH& function : spared) {
      if (function != nullptr)
        llvm::cast<llvm::Function>(function)->addFnAttr(Attribute::AlwaysInline);
    }
  }
  // A size that is still unknown when it must be lowered turns the check off, which saves bytes.
  for (llvm::Function& function : module) {
    if (AsksForSize(function)) FoldWhatIsInSight(function, analyses);
  }
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym::service
