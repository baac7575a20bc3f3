#include "service/passes/contract/preemption.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace passgym::service {
namespace {

constexpr const char* kNumber = "passgym-call";  // On a copy, to find each call again.
constexpr const char* kLocal = "passgym-local";

// LLVM never looks into one that is interposable, and all copies of an inline function are alike.
bool IsPreemptible(const llvm::Function& function) {
  const llvm::Module& module = *function.getParent();
  return !function.isDeclaration() && function.hasExternalLinkage() && !function.isDSOLocal() &&
         !function.isInterposable() && !function.hasComdat() &&
         module.getTargetTriple().isOSBinFormatELF() &&
         module.getPICLevel() != llvm::PICLevel::NotPIC &&
         module.getPIELevel() == llvm::PIELevel::Default;
}

// In an order that a copy of the module shares.
std::vector<llvm::CallBase*> CallsToPreemptible(llvm::Module& module) {
  std::vector<llvm::CallBase*> calls;
  if (llvm::none_of(module, IsPreemptible)) return calls;
  for (llvm::Function& caller : module) {
    llvm::copy_if(CallsIn(caller), std::back_inserter(calls), [](const llvm::CallBase* call) {
      return call->getCalledFunction() != nullptr && IsPreemptible(*call->getCalledFunction());
    });
  }
  return calls;
}

}  // namespace

void SettleBindings(llvm::Module& module, const Reference& reference) {
  const std::vector<llvm::CallBase*> calls = CallsToPreemptible(module);
  if (calls.empty()) return;
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
  for (const auto [number, call] : llvm::enumerate(CallsToPreemptible(*copy)))
    call->addFnAttr(llvm::Attribute::get(module.getContext(), kNumber, std::to_string(number)));
  reference.Run(*copy);
  llvm::StringSet<> left;
  for (const llvm::CallBase* call : CallsToPreemptible(*copy)) {
    if (call->hasFnAttr(kNumber)) left.insert(call->getFnAttr(kNumber).getValueAsString());
  }
  for (const auto [number, call] : llvm::enumerate(calls)) {
    if (!left.contains(std::to_string(number))) {
      call->addFnAttr(llvm::Attribute::get(module.getContext(), kLocal));
    } else if (!call->hasFnAttr(llvm::Attribute::AlwaysInline)) {
      call->setIsNoInline();
    }
  }
}

void BindMarkedCallsLocally(llvm::Module& module) {
  llvm::DenseMap<llvm::Function*, llvm::GlobalAlias*> aliases;
  for (llvm::CallBase* call : CallsToPreemptible(module)) {
    if (!call->hasFnAttr(kLocal)) continue;
    llvm::Function* callee = call->getCalledFunction();
    llvm::GlobalAlias*& alias = aliases[callee];
    if (alias == nullptr) {
      alias = llvm::GlobalAlias::create(llvm::GlobalValue::InternalLinkage,
                                        callee->getName() + ".local", callee);
    }
    // The back end takes these from the callee only if it is called by its own name.
    for (const auto kind :
         {llvm::Attribute::NoUnwind, llvm::Attribute::NoReturn, llvm::Attribute::ReturnsTwice}) {
      if (callee->hasFnAttribute(kind)) call->addFnAttr(kind);
    }
    call->setCalledOperand(alias);
  }
}

void AddPreemptible(const llvm::Function& function, plan::Traits& traits) {
  const auto needs_loader = [](const llvm::User* user) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    if (instruction != nullptr) return !instruction->getFunction()->isDeclarationForLinker();
    const auto* constant = llvm::dyn_cast<llvm::Constant>(user);
    return llvm::isa<llvm::GlobalVariable>(user) ||
           (constant != nullptr && !llvm::isa<llvm::GlobalValue>(user) &&
            constant->isConstantUsed());
  };
  if (IsPreemptible(function) && llvm::any_of(function.users(), needs_loader))
    traits.insert({plan::Trait::Kind::kPreemptible, function.getName().str()});
}

}  // namespace passgym::service
