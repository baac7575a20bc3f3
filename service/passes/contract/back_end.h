// Guards for the two options that make one function's code depend on another's. Both hold for a
// whole run of the back end, so functions are taken out of their reach by attributes.
#pragma once

#include <llvm/IR/Module.h>

#include "service/passes/context.h"

namespace passgym::service {

// Register allocation across calls: -enable-ipra.
void LimitIpra(llvm::Module& module, PassContext& context);

void LimitOutliner(llvm::Module& module, PassContext& context);

// Whether each option is left anything to do with the function.
bool SuitsIpra(const llvm::Function& function);
bool SuitsOutliner(const llvm::Function& function);

// On RISC-V, LLVM's jump to an outlined function may overwrite a value in t1, unless the linker
// shortens it (llvm#177126). That outliner is on at -Oz.
void OutlineOnlyWithShortJumps(llvm::Module& module, const PassContext& context);

}  // namespace passgym::service
