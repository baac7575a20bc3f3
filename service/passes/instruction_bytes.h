// The length of a machine instruction after register allocation.
#pragma once

#include <memory>

#include <llvm/CodeGen/MachineInstr.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/Target/TargetMachine.h>

namespace passgym::service {

// Any further ones only tell passes which registers are live.
inline llvm::ArrayRef<llvm::MachineOperand> EncodedOperands(const llvm::MachineInstr& instruction) {
  return {instruction.operands_begin(), instruction.getDesc().getNumOperands()};
}

class InstructionBytes {
 public:
  InstructionBytes(const llvm::TargetMachine& machine, llvm::MCContext& context);

  // On x86, it is 0 for what only the printer can expand.
  int Of(const llvm::MachineInstr& instruction) const;

 private:
  std::unique_ptr<llvm::MCCodeEmitter> encoder_;  // For x86, whose back end does not know.
};

}  // namespace passgym::service
