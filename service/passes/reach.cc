#include "service/passes/reach.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "service/passes/contract/functions.h"

namespace passgym::service {
namespace {

// Whether it touches only what it is given, and cannot wait for another thread or call back.
bool IsSelfContained(const llvm::Function& declaration) {
  const llvm::StringRef name = declaration.getName();
  if (declaration.isIntrinsic()) {
    return declaration.hasNoSync() || declaration.doesNotReturn() ||
           declaration.onlyAccessesArgMemory() || declaration.onlyAccessesInaccessibleMemory();
  }
  if (declaration.doesNotAccessMemory() || name == "__assert_fail") return true;
  const Library library = LibraryOf(declaration);
  return library == Library::kMath ||
         (library == Library::kC &&
          (name.starts_with("mem") || name.starts_with("str") ||
           llvm::is_contained({"malloc", "calloc", "free", "abs", "labs", "abort"}, name)));
}

// Another thread, a signal handler or a device may then write to a buffer during the call.
bool MayHandOver(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (IsUnguarded(*instruction.getModule())) return false;
  return instruction.isAtomic() || instruction.isVolatile() ||
         (call != nullptr && call->getCalledFunction() == nullptr);
}

// A union's type shows only one of its members, and an array of bytes can be made to hold anything.
bool HoldsOnlyNumbers(const llvm::Type* type) {
  if (!type->isArrayTy()) return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy();
  return !type->getArrayElementType()->isIntegerTy(8) &&
         HoldsOnlyNumbers(type->getArrayElementType());
}

}  // namespace

bool HoldsPointer(const llvm::Type* type) {
  return type->isPointerTy() || llvm::any_of(type->subtypes(), HoldsPointer);
}

std::optional<Variables> VariablesInReach(llvm::Function& function) {
  Variables variables;
  llvm::SetVector<llvm::Constant*> reached;
  const auto reach_operands = [&](llvm::User& user) {
    for (llvm::Value* operand : user.operands()) {
      if (auto* constant = llvm::dyn_cast<llvm::Constant>(operand)) reached.insert(constant);
    }
  };
  reached.insert(&function);
  for (size_t i = 0; i < reached.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    llvm::Constant* constant = reached[i];
    if (auto* callee = llvm::dyn_cast<llvm::Function>(constant)) {
      if (callee->isDeclaration() ? !IsSelfContained(*callee) : callee->isInterposable()) return {};
      for (llvm::Instruction& instruction : llvm::instructions(*callee)) {
        if (llvm::isa<llvm::IntToPtrInst>(instruction) || MayHandOver(instruction)) return {};
        reach_operands(instruction);
      }
    } else if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(constant)) {
      if (!variable->hasDefinitiveInitializer()) return {};
      if (variable->isConstant()) {
        reach_operands(*variable);
      } else if (variable->isThreadLocal() || !HoldsOnlyNumbers(variable->getValueType())) {
        return {};
      } else {
        variables.push_back(variable);
      }
    } else {
      reach_operands(*constant);
    }
  }
  return variables;
}

}  // namespace passgym::service
