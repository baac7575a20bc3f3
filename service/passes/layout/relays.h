// A long branch can go to a near one, its relay, which has the same target and is sure to be taken
// too. No branch goes through more than one relay, so a loop gains at most one jump.
#pragma once

#include <llvm/CodeGen/MachineFunction.h>

#include "service/passes/layout/block_order.h"

namespace passgym::service {

struct PlacedBranch {
  llvm::MachineInstr* instruction;
  llvm::MachineBasicBlock* target;
  int address;
  int distance;
  const BranchForms* forms;
};

void RelayLongBranches(llvm::MachineFunction& function, llvm::ArrayRef<PlacedBranch> branches);

}  // namespace passgym::service
