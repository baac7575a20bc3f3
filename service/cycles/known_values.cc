#include "service/cycles/known_values.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

namespace passgym::cycles {
namespace {

// The low bits of an address are the offset in its object, and the rest number the object.
unsigned OffsetBits(unsigned pointer_bits) { return pointer_bits * 3 / 4; }

llvm::Intrinsic::ID IntrinsicOf(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&value);
  return call != nullptr ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
}

llvm::Constant* Resize(const llvm::ConstantInt* value, llvm::Type* type,
                       const llvm::DataLayout& layout) {
  if (value == nullptr || type->isVectorTy()) return nullptr;
  return llvm::ConstantInt::get(type->getContext(),
                                value->getValue().zextOrTrunc(layout.getTypeSizeInBits(type)));
}

}  // namespace

llvm::Constant* AddressSpace::AddressOf(const llvm::Value& object, uint64_t offset) {
  const unsigned bits = layout_.getPointerTypeSizeInBits(object.getType());
  const uint64_t number = numbers_.try_emplace(&object, numbers_.size() + 1).first->second;
  return llvm::ConstantInt::get(
      object.getContext(),
      llvm::APInt(64, number).zextOrTrunc(bits).shl(OffsetBits(bits)) + offset);
}

bool AddressSpace::AreInOneObject(const llvm::ConstantInt& a, const llvm::ConstantInt& b) const {
  return (a.getValue() - b.getValue()).abs().getActiveBits() < OffsetBits(a.getBitWidth());
}

bool IsFoldable(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::IntrinsicInst>(instruction)) return !instruction.mayReadOrWriteMemory();
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst,
                   llvm::SelectInst, llvm::GetElementPtrInst, llvm::FreezeInst,
                   llvm::ExtractValueInst, llvm::InsertValueInst, llvm::ExtractElementInst,
                   llvm::InsertElementInst, llvm::ShuffleVectorInst>(instruction);
}

bool IsLaneMask(const llvm::Value& value) {
  return IntrinsicOf(value) == llvm::Intrinsic::get_active_lane_mask;
}

llvm::Constant* KnownValues::Get(llvm::Value* value) const {
  auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  if (constant == nullptr) return values_.lookup(value);
  if (llvm::isa<llvm::Function>(constant)) return constant;
  if (llvm::isa<llvm::GlobalValue>(constant)) return addresses_.AddressOf(*constant);
  if (llvm::isa<llvm::GEPOperator>(constant)) return FoldAddress(*constant);
  if (llvm::isa<llvm::PtrToIntOperator>(constant)) {
    return Resize(GetInteger(constant->getOperand(0)), value->getType(), addresses_.layout());
  }
  if (llvm::isa<llvm::ConstantPointerNull>(constant)) {
    return llvm::ConstantInt::get(addresses_.layout().getIntPtrType(value->getType()), 0);
  }
  const bool is_opaque =
      llvm::isa<llvm::ConstantExpr>(constant) || value->getType()->isPtrOrPtrVectorTy();
  return is_opaque ? nullptr : constant;
}

llvm::Constant* KnownValues::FoldAddress(llvm::User& address) const {
  const llvm::ConstantInt* base = GetInteger(address.getOperand(0));
  if (base == nullptr || !address.getType()->isPointerTy()) return nullptr;
  const llvm::DataLayout& layout = addresses_.layout();
  const unsigned bits = layout.getIndexTypeSizeInBits(address.getType());
  llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> scales;
  llvm::APInt offset(bits, 0);
  if (!llvm::cast<llvm::GEPOperator>(address).collectOffset(layout, bits, scales, offset)) {
    return nullptr;
  }
  for (const auto& [value, scale] : scales) {
    const llvm::ConstantInt* index = GetInteger(value);
    if (index == nullptr) return nullptr;
    offset += index->getValue().sextOrTrunc(bits) * scale;
  }
  return llvm::ConstantInt::get(address.getContext(),
                                base->getValue() + offset.sextOrTrunc(base->getBitWidth()));
}

llvm::Constant* KnownValues::FoldOperands(llvm::Instruction& instruction) const {
  llvm::SmallVector<llvm::Constant*, 4> operands;
  for (llvm::Value* operand : instruction.operands()) {
    llvm::Constant* known = Get(operand);
    // LLVM's folder must not meet an integer where it expects a pointer.
    if (known == nullptr || known->getType() != operand->getType()) return nullptr;
    operands.push_back(known);
  }
  llvm::Constant* result =
      llvm::ConstantFoldInstOperands(&instruction, operands, addresses_.layout());
  const bool is_plain = result != nullptr && !result->getType()->isPtrOrPtrVectorTy() &&
                        !llvm::isa<llvm::UndefValue, llvm::ConstantExpr>(result);
  return is_plain ? result : nullptr;
}

llvm::Constant* KnownValues::Fold(llvm::Instruction& instruction) const {
  using llvm::Instruction;
  namespace pattern = llvm::PatternMatch;
  llvm::Type* type = instruction.getType();
  const auto operand = [&](unsigned i) { return Get(instruction.getOperand(i)); };
  const auto integer = [&](unsigned i) { return GetInteger(instruction.getOperand(i)); };

  // One known operand can settle a conjunction or a disjunction.
  llvm::Value* left = nullptr;
  llvm::Value* right = nullptr;
  const bool is_or = pattern::match(
      &instruction, pattern::m_LogicalOr(pattern::m_Value(left), pattern::m_Value(right)));
  if (is_or || pattern::match(&instruction, pattern::m_LogicalAnd(pattern::m_Value(left),
                                                                  pattern::m_Value(right)))) {
    for (llvm::ConstantInt* side : {GetInteger(left), GetInteger(right)}) {
      if (side != nullptr && side->isOne() == is_or) return side;
    }
  }

  switch (instruction.getOpcode()) {
    case Instruction::GetElementPtr:
      return FoldAddress(instruction);
    case Instruction::PtrToInt:
    case Instruction::PtrToAddr:
    case Instruction::IntToPtr:
      return Resize(integer(0), type, addresses_.layout());
    case Instruction::Freeze:
      return operand(0);
    case Instruction::Select:
      if (const llvm::ConstantInt* condition = integer(0)) {
        return operand(condition->isOne() ? 1 : 2);
      }
      if (operand(1) == operand(2)) return operand(1);
      break;
    case Instruction::ICmp: {
      const llvm::ConstantInt* a = integer(0);
      const llvm::ConstantInt* b = integer(1);
      if (a == nullptr || b == nullptr) break;
      const auto& compare = llvm::cast<llvm::ICmpInst>(instruction);
      // Made-up addresses do not say whether a pointer is null, or the end of a list.
      if (compare.isEquality() && compare.getOperand(0)->getType()->isPointerTy() &&
          !addresses_.AreInOneObject(*a, *b)) {
        return nullptr;
      }
      return llvm::ConstantInt::getBool(
          type, llvm::ICmpInst::compare(a->getValue(), b->getValue(), compare.getPredicate()));
    }
    case Instruction::ExtractElement:
      // LLVM does not fold scalable masks.
      if (IsLaneMask(*instruction.getOperand(0))) {
        const auto* mask = llvm::cast<llvm::CallBase>(instruction.getOperand(0));
        const llvm::ConstantInt* first = GetInteger(mask->getArgOperand(0));
        const llvm::ConstantInt* bound = GetInteger(mask->getArgOperand(1));
        if (first == nullptr || bound == nullptr || integer(1) == nullptr) return nullptr;
        return llvm::ConstantInt::getBool(
            type, (first->getValue() + integer(1)->getLimitedValue()).ult(bound->getValue()));
      }
      break;
    default:
      break;
  }

  switch (IntrinsicOf(instruction)) {
    case llvm::Intrinsic::vscale:
      return llvm::ConstantInt::get(type, vscale_);
    case llvm::Intrinsic::expect:
    case llvm::Intrinsic::expect_with_probability:
      return operand(0);
    case llvm::Intrinsic::experimental_get_vector_length: {
      if (integer(0) == nullptr) return nullptr;
      const uint64_t lanes = integer(1)->getZExtValue() * (integer(2)->isOne() ? vscale_ : 1);
      return llvm::ConstantInt::get(type, integer(0)->getLimitedValue(lanes));
    }
    default:
      return FoldOperands(instruction);
  }
}

}  // namespace passgym::cycles
