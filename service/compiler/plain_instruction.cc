#include "service/compiler/plain_instruction.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace passgym::service {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Type;

// A number, a pointer, or a fixed vector of them.
bool IsSimple(const Type* type) {
  return type->isIntegerTy() || type->isPointerTy() || type->isFloatingPointTy() ||
         (isa<llvm::FixedVectorType>(type) && IsSimple(type->getScalarType()));
}

bool IsPlainInMemory(const Type* type) {
  return IsSimple(type) || (type->isAggregateType() && type->isSized() && !type->isScalableTy() &&
                            !type->containsNonLocalTargetExtType());
}

bool IsPlainOperand(const llvm::Value* value, const llvm::Module& module) {
  if (isa<Instruction, llvm::Argument, llvm::ConstantData>(value)) {
    return IsSimple(value->getType()) || value->getType()->isAggregateType();
  }
  if (const auto* global = dyn_cast<llvm::GlobalValue>(value)) {
    const auto* function = dyn_cast<llvm::Function>(global);
    return global->getParent() == &module && (function == nullptr || !function->isIntrinsic());
  }
  const auto* expression = dyn_cast<llvm::ConstantExpr>(value);
  const bool is_plain = expression != nullptr
                            ? expression->getOpcode() == Instruction::GetElementPtr
                            : isa<llvm::ConstantVector>(value);
  return is_plain && llvm::all_of(cast<llvm::User>(value)->operand_values(),
                                  [&](const auto* part) { return IsPlainOperand(part, module); });
}

bool HasPlainOperands(const Instruction& instruction) {
  const llvm::Module& module = *instruction.getParent()->getParent()->getParent();
  return llvm::all_of(instruction.operands(), [&](const llvm::Use& use) {
    if (IsPlainOperand(use.get(), module)) return true;
    if (isa<llvm::BasicBlock>(use.get())) {
      return isa<llvm::BranchInst, llvm::SwitchInst>(instruction);
    }
    const auto* call = dyn_cast<llvm::CallInst>(&instruction);
    const auto* callee = dyn_cast<llvm::Function>(use.get());
    return call != nullptr && call->isCallee(&use) && callee != nullptr &&
           callee->getParent() == &module;
  });
}

bool AllOperandsAre(const Instruction& instruction, const Type* type) {
  return llvm::all_of(instruction.operand_values(),
                      [&](const llvm::Value* operand) { return operand->getType() == type; });
}

template <typename Access>
bool IsValidAccess(const Access& access, const Type* type) {
  return access.getPointerOperandType()->isPointerTy() && IsPlainInMemory(type) &&
         !access.isAtomic() && access.getSyncScopeID() == llvm::SyncScope::System &&
         access.getAlign().value() <= llvm::Value::MaximumAlignment;
}

bool IsValid(const llvm::AllocaInst& slot) {
  return IsPlainInMemory(slot.getAllocatedType()) && !slot.isSwiftError() &&
         slot.getArraySize()->getType()->isIntegerTy() &&
         slot.getAddressSpace() == slot.getDataLayout().getAllocaAddrSpace() &&
         slot.getAlign().value() <= llvm::Value::MaximumAlignment;
}

bool IsValid(const llvm::GetElementPtrInst& address) {
  Type* type = address.getSourceElementType();
  if (!address.getType()->isPointerTy() || address.getType() != address.getPointerOperandType() ||
      !IsPlainInMemory(type)) {
    return false;
  }
  for (const llvm::Use& index : address.indices()) {
    if (!index->getType()->isIntegerTy()) return false;
    if (&index != address.idx_begin()) type = llvm::GetElementPtrInst::getTypeAtIndex(type, index);
    if (type == nullptr) return false;
  }
  return type == address.getResultElementType();
}

bool IsValid(const llvm::CmpInst& comparison) {
  const Type* type = comparison.getOperand(0)->getType();
  if (!AllOperandsAre(comparison, type)) return false;
  if (isa<llvm::FCmpInst>(comparison))
    return type->isFPOrFPVectorTy() && comparison.isFPPredicate();
  return (type->isIntOrIntVectorTy() || type->isPtrOrPtrVectorTy()) && comparison.isIntPredicate();
}

bool IsValid(const llvm::SwitchInst& choice) {
  const Type* type = choice.getCondition()->getType();
  llvm::SmallPtrSet<const llvm::Value*, 32> seen;
  return type->isIntegerTy() && llvm::all_of(choice.cases(), [&](const auto& entry) {
           return entry.getCaseValue()->getType() == type &&
                  seen.insert(entry.getCaseValue()).second;
         });
}

bool FollowsItsRule(const Instruction& instruction) {
  Type* type = instruction.getType();
  const auto operand = [&](unsigned i) { return instruction.getOperand(i); };
  const auto leads_to_blocks = [&](unsigned first) {
    return llvm::all_of(llvm::drop_begin(instruction.operand_values(), first),
                        llvm::IsaPred<llvm::BasicBlock>);
  };
  switch (instruction.getOpcode()) {
    case Instruction::Load:
      return IsValidAccess(cast<llvm::LoadInst>(instruction), type);
    case Instruction::Store:
      return IsValidAccess(cast<llvm::StoreInst>(instruction), operand(0)->getType());
    case Instruction::Alloca:
      return IsValid(cast<llvm::AllocaInst>(instruction));
    case Instruction::GetElementPtr:
      return IsValid(cast<llvm::GetElementPtrInst>(instruction));
    case Instruction::ICmp:
    case Instruction::FCmp:
      return IsValid(cast<llvm::CmpInst>(instruction));
    case Instruction::Switch:
      return leads_to_blocks(1) && IsValid(cast<llvm::SwitchInst>(instruction));
    case Instruction::Br:
      if (instruction.getNumOperands() == 1) return leads_to_blocks(0);
      return operand(0)->getType()->isIntegerTy(1) && leads_to_blocks(1);
    case Instruction::Ret:
      return instruction.getFunction()->getReturnType() ==
             (instruction.getNumOperands() == 0 ? type : operand(0)->getType());
    case Instruction::Unreachable:
    case Instruction::Call:
      return true;
    case Instruction::PHI:
    case Instruction::Freeze:
      return IsPlainInMemory(type) && AllOperandsAre(instruction, type);
    case Instruction::Select:
      return llvm::SelectInst::areInvalidOperands(operand(0), operand(1), operand(2)) == nullptr &&
             operand(1)->getType() == type;
    case Instruction::ExtractValue:
      return llvm::ExtractValueInst::getIndexedType(
                 operand(0)->getType(), cast<llvm::ExtractValueInst>(instruction).getIndices()) ==
             type;
    case Instruction::ExtractElement:
      return llvm::ExtractElementInst::isValidOperands(operand(0), operand(1));
    case Instruction::InsertElement:
      return llvm::InsertElementInst::isValidOperands(operand(0), operand(1), operand(2));
    case Instruction::ShuffleVector:
      return llvm::ShuffleVectorInst::isValidOperands(
          operand(0), operand(1), cast<llvm::ShuffleVectorInst>(instruction).getShuffleMask());
    case Instruction::FNeg:
    case Instruction::FAdd:
    case Instruction::FSub:
    case Instruction::FMul:
    case Instruction::FDiv:
    case Instruction::FRem:
      return type->isFPOrFPVectorTy() && AllOperandsAre(instruction, type);
    case Instruction::PtrToAddr:
    case Instruction::AddrSpaceCast:
      return false;
    default:
      if (const auto* conversion = dyn_cast<llvm::CastInst>(&instruction)) {
        return llvm::CastInst::castIsValid(conversion->getOpcode(), operand(0), type);
      }
      return instruction.isBinaryOp() && type->isIntOrIntVectorTy() &&
             AllOperandsAre(instruction, type);
  }
}

}  // namespace

bool IsPlainAndValid(const Instruction& instruction) {
  return !instruction.getDebugLoc() && !instruction.hasDbgRecords() &&
         HasPlainOperands(instruction) && FollowsItsRule(instruction);
}

}  // namespace passgym::service
