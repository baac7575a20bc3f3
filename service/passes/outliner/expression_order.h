#pragma once

#include <llvm/IR/BasicBlock.h>

namespace passgym::service {

// Puts each value with one use right ahead of that use, so that equal expressions become equal runs
// of instructions.
void SortByExpression(llvm::BasicBlock& block);

}  // namespace passgym::service
