// The rules that tie a function's blocks and instructions together, whatever each of them does.
#pragma once

#include <llvm/IR/Function.h>

namespace passgym::service {

// Whether terminators and phis stand where they must, phis match their predecessors, and every
// local operand belongs to the function and dominates its use. It has no invoke or callbr, and its
// instructions have their places.
bool IsWellWired(const llvm::Function& function);

}  // namespace passgym::service
