// Our passes inside ld.lld, on the module that it merges for full LTO.
#pragma once

#include <llvm/Passes/PassBuilder.h>

#include "service/passes/context.h"

namespace passgym::service {

// passgym-link(PASSES) brings the merged module into the form that the service holds, runs the
// passes, and has the back end skip what they ask. With no passes, it only gives that form.
//
// passgym-link<stdin> puts the bitcode on standard input in the merged module's place. So the
// linker compiles what the service has optimised and judged.
//
// passgym-guarded-link<LEVEL|FILE> is the launcher's. It runs the plan in the file, with the
// linker's own passes as its baseline, and holds it to the contract. LEVEL is the command's.
void RegisterLinkPass(llvm::PassBuilder& builder, PassContext& context);

}  // namespace passgym::service
