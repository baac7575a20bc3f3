// Estimates of the bytes that IR becomes, on the targets of ir_outliner.h.
#pragma once

#include <llvm/IR/Instruction.h>
#include <llvm/TargetParser/Triple.h>

namespace passgym::service {

struct IrCosts {
  // Null for any other target.
  static const IrCosts* For(const llvm::Triple& triple);

  int (*bytes_of)(const llvm::Instruction&);  // With its constants, but not its other operands.
  int local;                                  // To read a value that is not the last one made.
  int call;                                   // Without its arguments.
  int function;                               // Without its body.
  size_t most_inputs;
};

}  // namespace passgym::service
