#include "service/passes/contract/preemption.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "service/passes/contract/diagnostic_listener.h"

namespace passgym::service {
namespace {

// On an export whose every call the reference inlines.
constexpr const char* kLocal = "passgym-local";

// Such a name has its crate's hash in it, so only a copy of the same function can have it too.
bool HasRustName(const llvm::Function& function) {
  static const auto& pattern = *new llvm::Regex("^(_ZN.*17h[0-9a-f]{16}E$|_R[A-Z].*Cs)");
  return pattern.match(function.getName());
}

// LLVM never looks into one that is interposable, and all copies of an inline function are alike.
bool IsPreemptible(const llvm::Function& function) {
  const llvm::Module& module = *function.getParent();
  return !function.isDeclaration() && function.hasExternalLinkage() && !function.isDSOLocal() &&
         !function.isInterposable() && !function.hasComdat() &&
         module.getTargetTriple().isOSBinFormatELF() &&
         module.getPICLevel() != llvm::PICLevel::NotPIC &&
         module.getPIELevel() == llvm::PIELevel::Default && !HasRustName(function);
}

bool NeedsLoader(const llvm::User* user) {
  if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user))
    return !instruction->getFunction()->isDeclarationForLinker();
  const auto* constant = llvm::dyn_cast<llvm::Constant>(user);
  return llvm::isa<llvm::GlobalVariable>(user) ||
         (constant != nullptr && !llvm::isa<llvm::GlobalValue>(user) && constant->isConstantUsed());
}

bool IsReachedThroughLoader(const llvm::Function& function) {
  return IsPreemptible(function) && llvm::any_of(function.users(), NeedsLoader);
}

// Those that call it, or may do so once they are inlined.
void AddUsers(llvm::Function& function, FunctionGroup& users) {
  for (llvm::User* user : function.users()) {
    if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(user))
      users.insert(instruction->getFunction());
  }
  if (!function.hasAddressTaken()) return;
  for (llvm::Function& caller : *function.getParent()) {
    if (llvm::any_of(CallsIn(caller), [&](const llvm::CallBase* call) {
          return call->isIndirectCall() && call->getFunctionType() == function.getFunctionType();
        }))
      users.insert(&caller);
  }
}

}  // namespace

bool UsesPreemptibleExports(const llvm::Module& module) {
  return llvm::any_of(module, IsReachedThroughLoader);
}

Bindings RunAndWatchBindings(const Reference& reference, llvm::Module& module) {
  Bindings bindings;
  if (!UsesPreemptibleExports(module)) {
    reference.Run(module);
    return bindings;
  }
  const DiagnosticListener listener(module.getContext(), [&](const llvm::DiagnosticInfo& info) {
    const auto* remark = llvm::dyn_cast<llvm::OptimizationRemark>(&info);
    if (remark == nullptr || remark->getPassName() != "inline") return;
    for (const auto& argument : remark->getArgs()) {
      if (argument.Key == "Callee") bindings.inlined.insert(argument.Val);
    }
  });
  reference.Run(module);
  for (const llvm::Function& function : module) {
    if (IsReachedThroughLoader(function)) bindings.through_loader.insert(function.getName());
  }
  return bindings;
}

void SettleBindings(llvm::Module& module, const Reference& reference, const Bindings* known) {
  if (!UsesPreemptibleExports(module)) return;
  const Bindings bindings =
      known != nullptr ? *known : RunAndWatchBindings(reference, *llvm::CloneModule(module));
  const llvm::StringSet<>& inlined = bindings.inlined;
  FunctionGroup bound_both_ways;
  FunctionGroup out_of_line;
  for (llvm::Function& function : module) {
    if (!IsReachedThroughLoader(function)) continue;
    if (!function.hasAddressTaken() && !bindings.through_loader.contains(function.getName())) {
      function.addFnAttr(kLocal);
      continue;
    }
    if (inlined.contains(function.getName())) AddUsers(function, bound_both_ways);
    if (!function.hasFnAttribute(llvm::Attribute::AlwaysInline)) out_of_line.insert(&function);
  }
  FunctionGroup group = WithCallers(bound_both_ways);
  // An export that is reached through a pointer is no direct callee.
  if (!group.empty())
    group.insert_range(llvm::make_filter_range(
        out_of_line, [&](auto* function) { return inlined.contains(function->getName()); }));
  reference.RunOn(WithCallees(group), Reference::Extent::kInlining);
  for (llvm::Function* function : out_of_line) function->addFnAttr(llvm::Attribute::NoInline);
}

void BindInlinedExportsLocally(llvm::Module& module) {
  for (llvm::Function& callee : module) {
    if (!callee.hasFnAttribute(kLocal)) continue;
    callee.removeFnAttr(kLocal);
    const llvm::SmallVector<llvm::CallBase*> calls = CallsTo(callee);
    if (calls.empty() || !IsPreemptible(callee)) continue;
    llvm::GlobalAlias* alias = llvm::GlobalAlias::create(llvm::GlobalValue::InternalLinkage,
                                                         callee.getName() + ".local", &callee);
    for (llvm::CallBase* call : calls) {
      // The back end takes these from the callee only if it is called by its own name.
      for (const auto kind :
           {llvm::Attribute::NoUnwind, llvm::Attribute::NoReturn, llvm::Attribute::ReturnsTwice}) {
        if (callee.hasFnAttribute(kind)) call->addFnAttr(kind);
      }
      call->setCalledOperand(alias);
    }
  }
}

void AddPreemptible(const llvm::Function& function, plan::Traits& traits) {
  if (IsReachedThroughLoader(function))
    traits.insert({plan::Trait::Kind::kPreemptible, function.getName().str()});
}

}  // namespace passgym::service
