#include "service/passes/outliner/outliner_target.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

namespace passgym::service {
namespace {

using llvm::MachineInstr;
using llvm::MachineOperand;
using Role = OutlinerStep::Role;

const llvm::TargetRegisterInfo* RegistersOf(const MachineInstr& instruction) {
  return instruction.getMF()->getSubtarget().getRegisterInfo();
}

// It does nothing but compute, load and store, and is one instruction of the processor.
bool IsPlain(const MachineInstr& instruction) {
  return !instruction.isPseudo() && !instruction.isCall() && !instruction.isTerminator() &&
         !instruction.hasUnmodeledSideEffects() && !instruction.isNotDuplicable();
}

class X86Outlining : public OutlinerTarget {
 public:
  X86Outlining(const llvm::TargetMachine& machine, llvm::MCContext& context)
      : OutlinerTarget(machine), bytes_(machine, context), stack_(Register("RSP")) {}

  OutlinerCosts CostsIn(const llvm::MachineFunction& /*function*/) const override {
    return {.site = kBranchBytes, .return_instruction = 1};
  }
  int UnwindBytes() const override { return 28; }
  llvm::MCRegister LinkRegister() const override { return {}; }

  // A function that calls nothing may keep values below the stack pointer, in the red zone.
  bool AllowsCalls(const llvm::MachineFunction& function) const override {
    const llvm::MachineFrameInfo& frame = function.getFrameInfo();
    return frame.adjustsStack() ||
           function.getFunction().hasFnAttribute(llvm::Attribute::NoRedZone) ||
           llvm::all_of(llvm::seq(0, frame.getObjectIndexEnd()),
                        [&](int object) { return frame.isDeadObjectIndex(object); });
  }

  OutlinerStep Describe(const MachineInstr& instruction) const override {
    const llvm::StringRef name = NameOf(instruction);
    if (name == "RET64" || name == "TAILJMPd64") {
      return {.bytes = name == "RET64" ? 1 : kBranchBytes,
              .role = Role::kReturn,
              .may_be_jumped_to = true};
    }
    if (!JumpFor(name).empty()) {
      return {.bytes = name == "CALL64pcrel32" ? kBranchBytes : bytes_.Of(instruction),
              .role = Role::kCall,
              .may_be_called = UsesStackOnlyAsBase(instruction, instruction.explicit_operands())};
    }
    const int bytes = IsPlain(instruction) ? bytes_.Of(instruction) : 0;
    return {.bytes = bytes,
            .may_be_called = bytes > 0 && UsesStackOnlyAsBase(instruction, instruction.operands()),
            .may_be_jumped_to = bytes > 0};
  }

  // The shortest way to load a small constant.
  bool IsPair(const MachineInstr& first, const MachineInstr& second) const override {
    return NameOf(first) == "PUSH64i32" && NameOf(second) == "POP64r" &&
           second.getOperand(0).getReg() != stack_;
  }

  void AdaptToCall(MachineInstr& copy) const override {
    for (const MachineOperand& operand : copy.explicit_operands()) {
      if (!IsStackAsBase(operand)) continue;
      MachineOperand& displacement = copy.getOperand(operand.getOperandNo() + kDisplacement);
      displacement.setImm(displacement.getImm() + kReturnAddressBytes);
    }
    if (copy.isCall()) copy.setDesc(Opcode(JumpFor(NameOf(copy))));
  }

  void AddReturn(llvm::MachineBasicBlock& block) const override {
    llvm::BuildMI(&block, {}, Opcode("RET64"));
  }

  llvm::MachineInstrBuilder AddTransfer(MachineInstr& before, const llvm::Function& callee,
                                        bool is_jump) const override {
    return llvm::BuildMI(*before.getParent(), before, {},
                         Opcode(is_jump ? "TAILJMPd64" : "CALL64pcrel32"))
        .addGlobalAddress(&callee);
  }

 private:
  static constexpr int kBranchBytes = 5;
  static constexpr int kReturnAddressBytes = 8;
  // An address is five operands: base, scale, index, displacement and segment.
  static constexpr unsigned kDisplacement = 3;

  static llvm::StringRef JumpFor(llvm::StringRef call) {
    return llvm::StringSwitch<llvm::StringRef>(call)
        .Case("CALL64pcrel32", "TAILJMPd64")
        .Case("CALL64r", "TAILJMPr64")
        .Case("CALL64m", "TAILJMPm64")
        .Default("");
  }

  bool IsStackAsBase(const MachineOperand& operand) const {
    const MachineInstr& instruction = *operand.getParent();
    if (!operand.isReg() || operand.getReg() != stack_ || operand.isDef() ||
        operand.getOperandNo() + kDisplacement + 1 >= instruction.getDesc().getNumOperands())
      return false;
    const auto next = [&](unsigned i) {
      return &instruction.getOperand(operand.getOperandNo() + i);
    };
    return next(1)->isImm() && next(2)->isReg() && next(kDisplacement)->isImm() &&
           llvm::isUInt<30>(next(kDisplacement)->getImm()) && next(kDisplacement + 1)->isReg();
  }

  bool UsesStackOnlyAsBase(const MachineInstr& instruction,
                           MachineInstr::const_mop_range operands) const {
    return llvm::none_of(operands, [&](const MachineOperand& operand) {
      return operand.isReg() && operand.getReg().isValid() &&
             RegistersOf(instruction)->regsOverlap(operand.getReg(), stack_) &&
             !IsStackAsBase(operand);
    });
  }

  InstructionBytes bytes_;
  llvm::MCRegister stack_;
};

class RiscVOutlining : public OutlinerTarget {
 public:
  explicit RiscVOutlining(const llvm::TargetMachine& machine)
      : OutlinerTarget(machine),
        link_(Register("X1")),
        stack_(Register("X2")),
        for_jumps_(Register("X6")) {}

  // The linker shortens a call to one instruction.
  OutlinerCosts CostsIn(const llvm::MachineFunction& function) const override {
    const llvm::TargetSubtargetInfo& subtarget = function.getSubtarget();
    return {.site = subtarget.checkFeatures("+relax") ? 4 : 8, .return_instruction = 2};
  }
  int UnwindBytes() const override { return 28; }
  llvm::MCRegister LinkRegister() const override { return link_; }
  bool AllowsCalls(const llvm::MachineFunction& /*function*/) const override { return true; }

  OutlinerStep Describe(const MachineInstr& instruction) const override {
    const llvm::TargetRegisterInfo* registers = RegistersOf(instruction);
    const llvm::MachineFunction& function = *instruction.getMF();
    const llvm::StringRef name = NameOf(instruction);
    // A jump to another function builds its address in this register.
    const bool allows_jump = !instruction.readsRegister(for_jumps_, registers) &&
                             !function.getRegInfo().isReserved(for_jumps_);
    if (name == "PseudoRET" || name == "PseudoTAIL") {
      return {.bytes = name == "PseudoRET" ? 2 : CostsIn(function).site,
              .role = Role::kReturn,
              .may_be_jumped_to = allows_jump};
    }
    if (name == "PseudoCALL") {
      const auto frees_register = [&](const MachineOperand& operand) {
        return operand.isRegMask() && operand.clobbersPhysReg(for_jumps_);
      };
      return {.bytes = CostsIn(function).site,
              .role = Role::kCall,
              .may_be_called = allows_jump && llvm::any_of(instruction.operands(), frees_register)};
    }
    if (!IsPlain(instruction) || name == "AUIPC") return {};
    return {.bytes = static_cast<int>(
                function.getSubtarget().getInstrInfo()->getInstSizeInBytes(instruction)),
            .may_be_called = !instruction.modifiesRegister(link_, registers) &&
                             !instruction.modifiesRegister(stack_, registers),
            .may_be_jumped_to = allows_jump};
  }

  void AdaptToCall(MachineInstr& copy) const override {
    if (copy.isCall()) copy.setDesc(Opcode("PseudoTAIL"));
  }

  void AddReturn(llvm::MachineBasicBlock& block) const override {
    llvm::BuildMI(&block, {}, Opcode("PseudoRET"));
  }

  llvm::MachineInstrBuilder AddTransfer(MachineInstr& before, const llvm::Function& callee,
                                        bool is_jump) const override {
    const auto flags = before.getMF()
                           ->getSubtarget()
                           .getInstrInfo()
                           ->getSerializableDirectMachineOperandTargetFlags();
    const auto* call = llvm::find_if(
        flags, [](const auto& flag) { return llvm::StringRef(flag.second) == "riscv-call"; });
    return llvm::BuildMI(*before.getParent(), before, {},
                         Opcode(is_jump ? "PseudoTAIL" : "PseudoCALL"))
        .addGlobalAddress(&callee, 0, call->first);
  }

 private:
  llvm::MCRegister link_;
  llvm::MCRegister stack_;
  llvm::MCRegister for_jumps_;
};

}  // namespace

std::unique_ptr<OutlinerTarget> OutlinerTarget::For(const llvm::TargetMachine& machine,
                                                    llvm::MCContext& context) {
  const llvm::Triple& triple = machine.getTargetTriple();
  if (!triple.isOSBinFormatELF() || machine.getCodeModel() == llvm::CodeModel::Large)
    return nullptr;
  if (triple.isX86_64() && !triple.isX32()) return std::make_unique<X86Outlining>(machine, context);
  // IPRA has already told callers which registers a function keeps.
  if (triple.isRISCV() && !machine.Options.EnableIPRA)
    return std::make_unique<RiscVOutlining>(machine);
  return nullptr;
}

OutlinerTarget::OutlinerTarget(const llvm::TargetMachine& machine) : machine_(machine) {
  const llvm::MCInstrInfo& info = *machine.getMCInstrInfo();
  for (const unsigned opcode : llvm::seq(info.getNumOpcodes()))
    opcodes_[info.getName(opcode)] = opcode;
}

const llvm::MCInstrDesc& OutlinerTarget::Opcode(llvm::StringRef name) const {
  if (!opcodes_.contains(name)) llvm::reportFatalInternalError("LLVM has no instruction " + name);
  return machine_.getMCInstrInfo()->get(opcodes_.lookup(name));
}

llvm::StringRef OutlinerTarget::NameOf(const MachineInstr& instruction) const {
  return machine_.getMCInstrInfo()->getName(instruction.getOpcode());
}

llvm::MCRegister OutlinerTarget::Register(llvm::StringRef name) const {
  const llvm::MCRegisterInfo& info = *machine_.getMCRegisterInfo();
  for (const unsigned number : llvm::seq(info.getNumRegs())) {
    if (name == info.getName(number)) return number;
  }
  llvm::reportFatalInternalError("LLVM has no register " + name);
}

}  // namespace passgym::service
