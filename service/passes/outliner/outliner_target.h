// What the outliner knows of x86-64 and RISC-V. LLVM installs no header of a target, so opcodes and
// registers are found by name.
#pragma once

#include <memory>
#include <optional>

#include <llvm/ADT/StringMap.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include "service/passes/instruction_bytes.h"
#include "service/passes/outliner/repeats.h"

namespace passgym::service {

class OutlinerTarget {
 public:
  // Null for any other target.
  static std::unique_ptr<OutlinerTarget> For(const llvm::TargetMachine& machine,
                                             llvm::MCContext& context);
  virtual ~OutlinerTarget() = default;

  virtual OutlinerCosts CostsIn(const llvm::MachineFunction& function) const = 0;
  virtual int UnwindBytes() const = 0;
  // Not valid if a call puts its return address on the stack.
  virtual llvm::MCRegister LinkRegister() const = 0;
  // Whether a call may stand anywhere in it where the link register is free.
  virtual bool AllowsCalls(const llvm::MachineFunction& function) const = 0;

  // Its bytes, its role, and where it would do the same. Its operands have a meaning anywhere.
  virtual OutlinerStep Describe(const llvm::MachineInstr& instruction) const = 0;
  // Whether these two together leave the stack as it was, and may be called.
  virtual bool IsPair(const llvm::MachineInstr& /*first*/,
                      const llvm::MachineInstr& /*second*/) const {
    return false;
  }

  // Makes a copy do the same in a function that is called. A call becomes a jump.
  virtual void AdaptToCall(llvm::MachineInstr& copy) const = 0;
  virtual void AddReturn(llvm::MachineBasicBlock& block) const = 0;
  virtual llvm::MachineInstrBuilder AddTransfer(llvm::MachineInstr& before,
                                                const llvm::Function& callee,
                                                bool is_jump) const = 0;

 protected:
  explicit OutlinerTarget(const llvm::TargetMachine& machine);

  const llvm::MCInstrDesc& Opcode(llvm::StringRef name) const;
  llvm::StringRef NameOf(const llvm::MachineInstr& instruction) const;
  llvm::MCRegister Register(llvm::StringRef name) const;

 private:
  const llvm::TargetMachine& machine_;
  llvm::StringMap<unsigned> opcodes_;
};

}  // namespace passgym::service
