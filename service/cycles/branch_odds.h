// Where a branch goes.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Instruction.h>

#include "service/cycles/known_values.h"

namespace passgym::cycles {

struct BranchOdds {
  llvm::SmallVector<double, 2> successors;  // They sum to 1, unless there are none.
  bool is_guess = false;
};

// What a conditional branch or a switch tests. Null for other terminators.
llvm::Value* ConditionOf(const llvm::Instruction& terminator);

// A guess rests on the condition and not on whether the branch leaves a loop. Otherwise peeling or
// unrolling, which turn exits into plain branches, would seem to save work.
BranchOdds OddsOf(const llvm::Instruction& terminator, const KnownValues& values);

}  // namespace passgym::cycles
