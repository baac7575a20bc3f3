// The encodings of branches on x86, Thumb and RISC-V.
#pragma once

#include <llvm/CodeGen/MachineFunction.h>

#include "service/passes/layout/block_order.h"

namespace passgym::service {

// Null for any other instruction set.
const BranchForms* JumpFormsIn(const llvm::MachineFunction& function);

// For a conditional branch in a function that has forms for jumps.
const BranchForms& ConditionalForms(const llvm::MachineInstr& branch);

}  // namespace passgym::service
