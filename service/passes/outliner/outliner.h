// A machine outliner for linked programs on x86-64 and RISC-V. Unlike LLVM's, it counts bytes as
// the linker leaves them, and takes instructions that address the stack or a global.
//
//   A run that ends in   becomes               and its function ends in
//   a return             a jump                that return
//   a call               a call                a jump to the callee, which so sees the same stack
//   anything else        a call                a new return
#pragma once

#include <llvm/IR/Module.h>

namespace passgym::service {

// Adds the outliner to each later back end of this process, if the module has asked for it.
void InstallOutliner(const llvm::Module& module);

}  // namespace passgym::service
