#include "service/passes/layout/branch_forms.h"

#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace passgym::service {
namespace {

constexpr BranchForms TwoBytesWithin(int reach, int longest) {
  return {{{{-reach, reach, 2}, {-reach, reach, 2}}}, longest};
}

constexpr BranchForms kX86Jump = TwoBytesWithin(126, 5);
constexpr BranchForms kX86Conditional = TwoBytesWithin(126, 6);
constexpr BranchForms kNarrowJump = TwoBytesWithin(2040, 4);
constexpr BranchForms kNarrowConditional = TwoBytesWithin(250, 4);
// cbz and cbnz also do the comparison.
constexpr BranchForms kThumbOnZero = {{{{4, 126, 0}, {-250, 250, 2}}}, 4};
constexpr BranchForms kRiscVOnZero = {{{{-250, 250, 2}, {-4000, 4000, 4}}}, 6};
constexpr BranchForms kRiscVConditional = {{{{-4000, 4000, 4}, {-4000, 4000, 4}}}, 8};

llvm::StringRef OpcodeName(const llvm::MachineInstr& instruction) {
  return instruction.getMF()->getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
}

bool FollowsThumbTestForZero(const llvm::MachineInstr& branch) {
  constexpr int64_t kLastTestForEquality = 1;
  if (OpcodeName(branch) != "t2Bcc" || branch.getOperand(1).getImm() > kLastTestForEquality)
    return false;
  const llvm::TargetRegisterInfo* registers = branch.getMF()->getSubtarget().getRegisterInfo();
  const llvm::Register flags = branch.getOperand(2).getReg();
  const llvm::MachineBasicBlock& block = *branch.getParent();
  if (llvm::any_of(block.successors(), [&](const auto* next) { return next->isLiveIn(flags); }))
    return false;
  for (const llvm::MachineInstr* at = branch.getPrevNode(); at != nullptr; at = at->getPrevNode()) {
    if (at->isDebugInstr()) continue;
    if (at->readsRegister(flags, registers) || at->modifiesRegister(flags, registers))
      return OpcodeName(*at) == "tCMPi8" && at->getOperand(1).getImm() == 0 && !at->isBundled();
  }
  return false;
}

bool IsRiscVTestForZero(const llvm::MachineInstr& branch) {
  const llvm::TargetSubtargetInfo& subtarget = branch.getMF()->getSubtarget();
  const auto number = [&](int operand) {
    return subtarget.getRegisterInfo()->getEncodingValue(branch.getOperand(operand).getReg());
  };
  return (OpcodeName(branch) == "BEQ" || OpcodeName(branch) == "BNE") && number(0) / 8 == 1 &&
         number(1) == 0;
}

}  // namespace

const BranchForms* JumpFormsIn(const llvm::MachineFunction& function) {
  const llvm::Triple& triple = function.getTarget().getTargetTriple();
  const llvm::TargetSubtargetInfo& subtarget = function.getSubtarget();
  if (triple.isX86()) return &kX86Jump;
  const bool is_narrow = triple.isRISCV() ? subtarget.checkFeatures("+zca")
                                          : (triple.isARM() || triple.isThumb()) &&
                                                subtarget.checkFeatures("+thumb-mode");
  return is_narrow ? &kNarrowJump : nullptr;
}

const BranchForms& ConditionalForms(const llvm::MachineInstr& branch) {
  const llvm::Triple& triple = branch.getMF()->getTarget().getTargetTriple();
  if (triple.isX86()) return kX86Conditional;
  if (triple.isRISCV()) return IsRiscVTestForZero(branch) ? kRiscVOnZero : kRiscVConditional;
  return FollowsThumbTestForZero(branch) ? kThumbOnZero : kNarrowConditional;
}

}  // namespace passgym::service
