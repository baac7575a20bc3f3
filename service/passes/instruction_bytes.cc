#include "service/passes/instruction_bytes.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/MC/MCFixup.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/TargetRegistry.h>

namespace passgym::service {
namespace {

// The printer picks a form with a short constant. Opcodes are in the order of their names.
unsigned PrintedOpcode(const llvm::MachineInstr& instruction, const llvm::MCInstrInfo& info) {
  constexpr unsigned kNearOpcodes = 16;
  const unsigned opcode = instruction.getOpcode();
  llvm::StringRef name = info.getName(opcode);
  name.consume_back("32");
  const llvm::ArrayRef operands = EncodedOperands(instruction);
  if (!name.ends_with("i") || operands.empty() || !operands.back().isImm() ||
      !llvm::isInt<8>(operands.back().getImm()))
    return opcode;
  const unsigned end = std::min(opcode + kNearOpcodes, info.getNumOpcodes());
  for (const unsigned other : llvm::seq(opcode, end)) {
    llvm::StringRef other_name = info.getName(other);
    if (other_name.consume_back("8") && other_name == name) return other;
  }
  return opcode;
}

}  // namespace

InstructionBytes::InstructionBytes(const llvm::TargetMachine& machine, llvm::MCContext& context)
    : encoder_(machine.getTargetTriple().isX86()
                   ? machine.getTarget().createMCCodeEmitter(*machine.getMCInstrInfo(), context)
                   : nullptr) {}

int InstructionBytes::Of(const llvm::MachineInstr& instruction) const {
  constexpr int64_t kAnyAddress = 1 << 24;
  const llvm::TargetSubtargetInfo& subtarget = instruction.getMF()->getSubtarget();
  if (encoder_ == nullptr)
    return static_cast<int>(subtarget.getInstrInfo()->getInstSizeInBytes(instruction));
  if (instruction.isPseudo()) return 0;
  llvm::MCInst lowered;
  lowered.setOpcode(PrintedOpcode(instruction, *subtarget.getInstrInfo()));
  for (const llvm::MachineOperand& operand : EncodedOperands(instruction)) {
    lowered.addOperand(operand.isReg() ? llvm::MCOperand::createReg(operand.getReg())
                                       : llvm::MCOperand::createImm(
                                             operand.isImm() ? operand.getImm() : kAnyAddress));
  }
  llvm::SmallVector<char, 16> code;
  llvm::SmallVector<llvm::MCFixup> fixups;
  encoder_->encodeInstruction(lowered, code, fixups, subtarget);
  return static_cast<int>(code.size());
}

}  // namespace passgym::service
