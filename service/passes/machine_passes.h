// Our passes on machine code, as far as they work on one function at a time.
#pragma once

#include <llvm/IR/Module.h>

#include "service/passes/layout/shorten_branches.h"
#include "service/passes/registers/reassign.h"

namespace passgym::service {

// Adds those that the module asks for to each later back end of this process.
inline void InstallMachinePasses(const llvm::Module& module) {
  InstallReassignment(module);
  InstallBranchShortening(module);
}

}  // namespace passgym::service
