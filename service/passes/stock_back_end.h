#pragma once

#include "service/passes/machine_passes.h"
#include "service/passes/outliner/outliner.h"
#include "service/passes/pass_gate.h"

namespace passgym::service {

// Has the back end of clang or ld.lld, which is about to run, follow the module's choices.
inline void SteerStockBackEnd(llvm::Module& module) {
  PassGate::InstallForGood(module);
  InstallMachinePasses(module);
  InstallOutliner(module);
}

}  // namespace passgym::service
