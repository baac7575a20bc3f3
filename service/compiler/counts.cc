#include "service/compiler/counts.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

namespace passgym::service {
namespace {

using llvm::Instruction;

// The slot named like each opcode. ptrtoaddr is newer than the vector, and counts as ptrtoint.
constexpr auto kOpcodeSlots = [] {
  std::array<size_t, Instruction::OtherOpsEnd> slots{};
#define HANDLE_INST(number, name, type)                                                          \
  slots[number] =                                                                                \
      models::InstCounts::Slot(Instruction::name == Instruction::PtrToAddr ? "PtrToInt" : #name) \
          .index;
#include <llvm/IR/Instruction.def>
  return slots;
}();

void CountBlockOpcodes(const llvm::BasicBlock& block, models::InstCounts& counts) {
  ++counts["TotalBlocks"];
  for (const Instruction& instruction : block) {
    ++counts["TotalInsts"];
    ++counts.values[kOpcodeSlots[instruction.getOpcode()]];
  }
}

void CountConstant(const llvm::Value* value, models::AutophaseCounts& counts) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value);
  if (constant == nullptr || !constant->getType()->isIntegerTy()) return;
  counts["const32Bit"] += constant->getBitWidth() == 32;
  counts["const64Bit"] += constant->getBitWidth() == 64;
  counts["numConstZeroes"] += constant->isZero();
  counts["numConstOnes"] += constant->isOne();
}

void CountOperands(const Instruction& instruction, models::AutophaseCounts& counts) {
  for (const llvm::Value* operand : instruction.operand_values()) CountConstant(operand, counts);
  if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction)) {
    for (const auto& entry : choice->cases()) CountConstant(entry.getCaseValue(), counts);
  } else if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction)) {
    counts["UncondBranches"] += branch->isUnconditional();
  } else if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    counts["returnInt"] += call->getCalledFunction() != nullptr && call->getType()->isIntegerTy();
  } else if (instruction.isBinaryOp()) {
    counts["binaryConstArg"] += llvm::isa<llvm::Constant>(instruction.getOperand(0)) ||
                                llvm::isa<llvm::Constant>(instruction.getOperand(1));
  } else if (instruction.isCast()) {
    ++counts["testUnary"];
  }
}

void CountBlockShape(const llvm::BasicBlock& block, int64_t size, models::AutophaseCounts& counts) {
  const unsigned successors = llvm::succ_size(&block);
  const unsigned predecessors = llvm::pred_size(&block);
  int64_t phis = 0;
  int64_t incoming = 0;
  for (const llvm::PHINode& phi : block.phis()) {
    ++phis;
    incoming += phi.getNumIncomingValues();
  }
  counts["BBNumArgsHi"] += incoming > 5;
  counts["BBNumArgsLo"] += incoming >= 1 && incoming <= 5;
  counts["onePred"] += predecessors == 1;
  counts["onePredOneSuc"] += predecessors == 1 && successors == 1;
  counts["onePredTwoSuc"] += predecessors == 1 && successors == 2;
  counts["oneSuccessor"] += successors == 1;
  counts["twoPred"] += predecessors == 2;
  counts["twoPredOneSuc"] += predecessors == 2 && successors == 1;
  counts["twoEach"] += predecessors == 2 && successors == 2;
  counts["twoSuccessor"] += successors == 2;
  counts["morePreds"] += predecessors > 2;
  counts["BB03Phi"] += phis >= 1 && phis <= 3;
  counts["BBHiPhi"] += phis > 3;
  counts["BBNoPhi"] += phis == 0;
  counts["BeginPhi"] += phis > 0;
  counts["NumEdges"] += successors;
  counts["BlockMid"] += size >= 15 && size <= 500;
  counts["BlockLow"] += size < 15;
  counts["ArgsPhi"] += incoming;
  if (successors < 2) return;
  for (const llvm::BasicBlock* target : llvm::successors(&block)) {
    counts["CriticalCount"] += target->hasNPredecessorsOrMore(2);
  }
}

void CopyOpcodeCounts(const models::InstCounts& opcodes, models::AutophaseCounts& counts) {
  counts["BranchCount"] = opcodes["Br"];
  counts["NumAShrInst"] = opcodes["AShr"];
  counts["NumAddInst"] = opcodes["Add"];
  counts["NumAllocaInst"] = opcodes["Alloca"];
  counts["NumAndInst"] = opcodes["And"];
  counts["NumBitCastInst"] = opcodes["BitCast"];
  counts["NumBrInst"] = opcodes["Br"];
  counts["NumCallInst"] = opcodes["Call"];
  counts["NumGetElementPtrInst"] = opcodes["GetElementPtr"];
  counts["NumICmpInst"] = opcodes["ICmp"];
  counts["NumLShrInst"] = opcodes["LShr"];
  counts["NumLoadInst"] = opcodes["Load"];
  counts["NumMulInst"] = opcodes["Mul"];
  counts["NumOrInst"] = opcodes["Or"];
  counts["NumPHIInst"] = opcodes["PHI"];
  counts["NumRetInst"] = opcodes["Ret"];
  counts["NumSExtInst"] = opcodes["SExt"];
  counts["NumSelectInst"] = opcodes["Select"];
  counts["NumShlInst"] = opcodes["Shl"];
  counts["NumStoreInst"] = opcodes["Store"];
  counts["NumSubInst"] = opcodes["Sub"];
  counts["NumTruncInst"] = opcodes["Trunc"];
  counts["NumXorInst"] = opcodes["Xor"];
  counts["NumZExtInst"] = opcodes["ZExt"];
  counts["TotalBlocks"] = opcodes["TotalBlocks"];
  counts["TotalInsts"] = opcodes["TotalInsts"];
  counts["TotalMemInst"] = opcodes["GetElementPtr"] + opcodes["Load"] + opcodes["Store"] +
                           opcodes["Call"] + opcodes["Invoke"] + opcodes["Alloca"];
  counts["testUnary"] += opcodes["Alloca"] + opcodes["Load"] + opcodes["VAArg"] +
                         opcodes["ExtractValue"] + opcodes["FNeg"];
}

}  // namespace

models::InstCounts CountInstructions(const llvm::Function& function) {
  models::InstCounts counts;
  for (const llvm::BasicBlock& block : function) CountBlockOpcodes(block, counts);
  return counts;
}

models::AutophaseCounts CountAutophase(const llvm::Function& function) {
  models::AutophaseCounts counts;
  models::InstCounts opcodes;
  for (const llvm::BasicBlock& block : function) {
    const int64_t before = opcodes["TotalInsts"];
    CountBlockOpcodes(block, opcodes);
    CountBlockShape(block, opcodes["TotalInsts"] - before, counts);
    for (const Instruction& instruction : block) CountOperands(instruction, counts);
  }
  CopyOpcodeCounts(opcodes, counts);
  return counts;
}

}  // namespace passgym::service
