#include "service/passes/contract/private_copies.h"

#include <llvm/Transforms/Utils/Cloning.h>

#include "service/passes/contract/functions.h"

namespace passgym::service {
namespace {

void MakeInternal(llvm::Function& function) {
  function.setVisibility(llvm::GlobalValue::DefaultVisibility);
  function.setDLLStorageClass(llvm::GlobalValue::DefaultStorageClass);
  function.setLinkage(llvm::GlobalValue::InternalLinkage);
  function.setComdat(nullptr);
}

bool MustInline(const llvm::CallBase* call) {
  return call->hasFnAttr(llvm::Attribute::AlwaysInline) &&
         !call->getAttributes().hasFnAttr(llvm::Attribute::NoInline);
}

bool CanBeCopied(const llvm::Function& function) {
  return !function.isDeclaration() && !function.hasFnAttribute(llvm::Attribute::NoInline) &&
         llvm::none_of(function, std::mem_fn(&llvm::BasicBlock::hasAddressTaken));
}

// The original stays for whatever takes its address. All are copied before any call is changed,
// so that the calls in the copies are changed too.
void CallCopies(llvm::Module& module, llvm::function_ref<bool(llvm::CallBase*)> needs_copy) {
  std::vector<std::pair<llvm::Function*, llvm::Function*>> copies;
  for (llvm::Function& function : module) {
    if (!function.hasLocalLinkage() && CanBeCopied(function) &&
        llvm::any_of(CallsTo(function), needs_copy)) {
      copies.emplace_back(&function, nullptr);
    }
  }
  for (auto& [original, copy] : copies) copy = PrivateCopy(*original, ".inline");
  for (const auto& [original, copy] : copies) {
    for (llvm::CallBase* call : CallsTo(*original)) {
      if (needs_copy(call)) call->setCalledOperand(copy);
    }
  }
}

// Other files count on a group of several symbols being whole.
bool IsAloneInGroup(const llvm::Function& function) {
  return !function.hasComdat() || function.getComdat()->getUsers().size() == 1;
}

}  // namespace

llvm::Function* PrivateCopy(llvm::Function& function, const llvm::Twine& suffix) {
  llvm::ValueToValueMapTy map;
  llvm::Function* copy = llvm::CloneFunction(&function, map);
  copy->setName(function.getName() + suffix);
  MakeInternal(*copy);
  return copy;
}

bool HasInlineFunctions(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& function) {
    return function.hasLinkOnceLinkage() || function.hasAvailableExternallyLinkage();
  });
}

void CopyInlineDefinitions(llvm::Module& module, const SiteSet& out_of_line) {
  CallCopies(module, [&](llvm::CallBase* call) {
    const llvm::Function& callee = *CalleeOf(*call);
    return callee.hasAvailableExternallyLinkage() &&
           (MustInline(call) || (LibraryOf(callee) != Library::kCxx && !out_of_line.Has(callee)));
  });
}

void StopSharingCopies(llvm::Module& module, const SiteSet& out_of_line) {
  for (llvm::Function& function : module) {
    if (function.hasLinkOnceODRLinkage() && !out_of_line.Has(function) &&
        IsAloneInGroup(function) &&
        (function.hasGlobalUnnamedAddr() || !function.hasAddressTaken())) {
      MakeInternal(function);
    }
  }
  CallCopies(module, [](llvm::CallBase* call) {
    return MustInline(call) && !CalleeOf(*call)->isInterposable();
  });
}

}  // namespace passgym::service
