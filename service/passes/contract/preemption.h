// Clause 5. In a shared library, a call to one of the file's own exports goes through the loader,
// which may bind it to another library's function. Once inlined, it does not. So each such call is
// bound as the reference binds it, whatever is inlined later.
#pragma once

#include <llvm/IR/Module.h>

#include "plan/traits.h"
#include "service/passes/contract/reference.h"

namespace passgym::service {

// Keeps out of line the calls that the reference leaves to the loader anywhere, and marks the rest.
void SettleBindings(llvm::Module& module, const Reference& reference);

// Sends the marked calls that are left to a local name for their callee.
void BindMarkedCallsLocally(llvm::Module& module);

void AddPreemptible(const llvm::Function& function, plan::Traits& traits);

}  // namespace passgym::service
