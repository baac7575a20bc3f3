// Gives a function's values other general registers, so that more instructions have a short
// encoding and fewer copies are left. It runs between LLVM's greedy allocator and its rewriter, and
// LLVM's own test of interference passes each assignment.
#pragma once

#include <llvm/IR/Module.h>

namespace passgym::service {

inline constexpr const char* kReassignsRegisters = "passgym-reassign-registers";

// Adds the pass to each later back end of this process, if a function has that attribute.
void InstallReassignment(const llvm::Module& module);

}  // namespace passgym::service
