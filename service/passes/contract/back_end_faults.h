// Guards against faults of LLVM's back ends that other passes than clang's would bring out.
#pragma once

#include <llvm/IR/Module.h>

#include "service/passes/context.h"

namespace passgym::service {

// The back end may move a division above a call in its block, although the call would have ended
// the program for a divisor of 0. This ties the divisor to its place wherever a decision invites
// that.
void KeepDivisionsAfterCalls(llvm::Module& module, const PassContext& context);

// For Swift and Exynos in Thumb mode, it takes a move out of an IT block although that sets flags.
void KeepMovesPredicated(llvm::Module& module);

// Shrink-wrapping may move a prologue to where a register is live that the prologue overwrites: in
// a loop that probes the stack (llvm#198699), or in libgcc's routines for saving registers on
// RISC-V.
void KeepProloguesAtEntry(llvm::Module& module);

}  // namespace passgym::service
