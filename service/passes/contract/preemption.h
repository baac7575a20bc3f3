// Clause 5. In a shared library, a call to one of the file's own exports goes through the loader,
// which may bind it to another library's function. Once inlined, it does not. So each such call is
// bound as the reference binds it, whatever is inlined later.
#pragma once

#include <llvm/IR/Module.h>

#include "plan/traits.h"
#include "service/passes/contract/reference.h"

namespace passgym::service {

// Marks the exports that the reference always inlines, and keeps the rest out of line. Where it
// inlines only some calls to one, its own inliner runs first on the functions concerned.
void SettleBindings(llvm::Module& module, const Reference& reference);

// Sends the calls that are left to a marked export to a local name for it.
void BindInlinedExportsLocally(llvm::Module& module);

void AddPreemptible(const llvm::Function& function, plan::Traits& traits);

}  // namespace passgym::service
