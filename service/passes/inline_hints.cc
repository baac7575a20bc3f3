#include "service/passes/inline_hints.h"

#include <vector>

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SROA.h>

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

using Functions = llvm::SetVector<const llvm::Function*>;

void AddForcedCallees(const llvm::Function& caller, Functions& found) {
  for (const llvm::Instruction& instruction : instructions(caller)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee != nullptr && callee->hasFnAttribute(llvm::Attribute::AlwaysInline))
      found.insert(callee);
  }
}

// The `always_inline` functions that need their caller's section, as code that writes to flash
// does, or its frame, or that inline one that does.
Functions MustBeInlined(const llvm::Module& module) {
  Functions found;
  for (const llvm::Function& function : module) {
    if (function.hasSection() && function.getSection() != ".text.startup")
      AddForcedCallees(function, found);
  }
  // NOLINTNEXTLINE(modernize-loop-convert): it grows.
  for (size_t i = 0; i < found.size(); ++i) AddForcedCallees(*found[i], found);
  for (const llvm::Function& function : module) {
    if (function.hasFnAttribute(llvm::Attribute::AlwaysInline) &&
        llvm::any_of(instructions(function), NeedsCallersFrame)) {
      found.insert(&function);
    }
  }
  for (size_t i = 0; i < found.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    for (const llvm::User* user : found[i]->users()) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call != nullptr && call->getCaller()->hasFnAttribute(llvm::Attribute::AlwaysInline))
        found.insert(call->getCaller());
    }
  }
  return found;
}

// A size that is still unknown when it must be lowered turns the check off, which saves bytes.
struct SettleObjectSizes : llvm::PassInfoMixin<SettleObjectSizes> {
  // NOLINTNEXTLINE(readability-identifier-naming)
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses) {
    const auto asks_for_size = [](const llvm::Instruction& instruction) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::objectsize;
    };
    if (llvm::none_of(instructions(function), asks_for_size)) return llvm::PreservedAnalyses::all();
    llvm::FunctionPassManager passes;
    passes.addPass(llvm::SROAPass(llvm::SROAOptions::PreserveCFG));
    passes.addPass(llvm::EarlyCSEPass());
    passes.addPass(llvm::InstCombinePass());
    return passes.run(function, analyses);
  }
};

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
  const auto required = MustBeInlined(module);
  for (llvm::Function& callee : module) {
    // Without a body of its own in this object, a call might not link.
    if (callee.isDeclarationForLinker() || !callees.Has(callee) || required.contains(&callee))
      continue;
    callee.removeFnAttr(llvm::Attribute::AlwaysInline);
    callee.addFnAttr(llvm::Attribute::NoInline);
  }
  return llvm::PreservedAnalyses::none();
}

std::optional<InlineRequiredPass> InlineRequiredPass::Parse(llvm::StringRef parameters) {
  return parameters.empty() ? std::optional(InlineRequiredPass()) : std::nullopt;
}

llvm::PreservedAnalyses InlineRequiredPass::run(llvm::Module& module,
                                                llvm::ModuleAnalysisManager& analyses) {
  const auto required = MustBeInlined(module);
  llvm::ModulePassManager passes;
  if (!required.empty()) passes.addPass(llvm::AlwaysInlinerPass());
  passes.addPass(llvm::createModuleToFunctionPassAdaptor(SettleObjectSizes()));
  std::vector<llvm::WeakVH> spared;
  for (llvm::Function& function : module) {
    if (required.contains(&function) || !function.hasFnAttribute(llvm::Attribute::AlwaysInline))
      continue;
    function.removeFnAttr(llvm::Attribute::AlwaysInline);
    spared.emplace_back(&function);
  }
  passes.run(module, analyses);
  for (const llvm::WeakVH& function : spared) {
    if (function != nullptr)
      llvm::cast<llvm::Function>(function)->addFnAttr(llvm::Attribute::AlwaysInline);
  }
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym
