// Our passes inside ld.lld, on the module that it merges for full LTO.
#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace passgym::service {

// passgym-link(PASSES) brings the merged module into the form that the service holds, runs the
// passes, and has the back end skip what they ask. With no passes, it only gives that form.
//
// passgym-link<stdin> puts the bitcode on standard input in the merged module's place. So the
// linker compiles what the service has optimised and judged.
void RegisterLinkPass(llvm::PassBuilder& builder);

}  // namespace passgym::service
