// Which registers make an instruction shorter, on x86-64, Thumb-2 and compressed RISC-V. These are
// estimates: a wrong one costs bytes, and cannot make the code wrong. LLVM installs no header of a
// target, so instructions are known by name.
#pragma once

#include <optional>

#include <llvm/CodeGen/MachineFunction.h>

#include "service/passes/registers/colouring.h"

namespace passgym::service {

struct Encodings {
  // Null for any other instruction set.
  static const Encodings* For(const llvm::MachineFunction& function);

  llvm::StringRef register_class;  // The general registers, at their full width.
  // In place of values, the forms have the indices of the instruction's operands.
  std::vector<ShortForm> (*forms_of)(const llvm::MachineInstr& instruction, llvm::StringRef name);
  std::vector<CalleeSavedCost> (*callee_saved_costs)(const llvm::MachineFunction& function);
};

}  // namespace passgym::service
