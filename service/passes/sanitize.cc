#include "service/passes/sanitize.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace passgym::service {
namespace {

llvm::Intrinsic::ID SignedOverflowCheck(unsigned opcode) {
  switch (opcode) {
    case llvm::Instruction::Add:
      return llvm::Intrinsic::sadd_with_overflow;
    case llvm::Instruction::Sub:
      return llvm::Intrinsic::ssub_with_overflow;
    case llvm::Instruction::Mul:
      return llvm::Intrinsic::smul_with_overflow;
    default:
      return llvm::Intrinsic::not_intrinsic;
  }
}

// Null if the instruction is always defined.
llvm::Value* IsUndefined(llvm::Instruction& instruction) {
  llvm::IRBuilder<> builder(&instruction);
  if (llvm::isa<llvm::UnreachableInst>(instruction)) return builder.getTrue();
  if (llvm::isa<llvm::AssumeInst>(instruction)) return builder.CreateNot(instruction.getOperand(0));
  if (!instruction.isBinaryOp() || !instruction.getType()->isIntegerTy()) return nullptr;
  llvm::Value* right = instruction.getOperand(1);
  if (instruction.isShift()) {
    const unsigned bits = right->getType()->getIntegerBitWidth();
    return builder.CreateICmpUGE(right, builder.getIntN(bits, bits));
  }
  const llvm::Intrinsic::ID check = SignedOverflowCheck(instruction.getOpcode());
  if (check == llvm::Intrinsic::not_intrinsic || !instruction.hasNoSignedWrap()) return nullptr;
  return builder.CreateExtractValue(
      builder.CreateBinaryIntrinsic(check, instruction.getOperand(0), right), 1);
}

}  // namespace

std::optional<SanitizePass> SanitizePass::Parse(llvm::StringRef parameters) {
  return parameters.empty() ? std::optional(SanitizePass()) : std::nullopt;
}

llvm::PreservedAnalyses SanitizePass::run(llvm::Function& function,
                                          llvm::FunctionAnalysisManager& /*analyses*/) {
  function.removeFnAttr(llvm::Attribute::StackProtect);
  function.removeFnAttr(llvm::Attribute::StackProtectStrong);
  function.addFnAttr(llvm::Attribute::StackProtectReq);
  for (llvm::Instruction* instruction :
       llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)))) {
    llvm::Value* undefined = IsUndefined(*instruction);
    if (undefined == nullptr) continue;
    llvm::IRBuilder<> builder(
        llvm::SplitBlockAndInsertIfThen(undefined, instruction, /*Unreachable=*/true));
    if (!instruction->isBinaryOp()) builder.CreateIntrinsic(llvm::Intrinsic::debugtrap, {});
    builder.CreateIntrinsic(llvm::Intrinsic::trap, {});
  }
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym::service
