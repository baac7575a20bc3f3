// Clause 5. In a shared library, a call to one of the file's own exports goes through the loader,
// which may bind it to another library's function. Once inlined, it does not. So each such call is
// bound as the reference binds it, whatever is inlined later.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

#include "plan/traits.h"
#include "service/passes/contract/reference.h"

namespace passgym::service {

// What the reference does with a module's exports.
struct Bindings {
  llvm::StringSet<> inlined;         // At some call.
  llvm::StringSet<> through_loader;  // At some use that is left.
};

// If not, its bindings are empty.
bool UsesPreemptibleExports(const llvm::Module& module);

// Leaves the module as the reference does.
Bindings RunAndWatchBindings(const Reference& reference, llvm::Module& module);

// Marks the exports that the reference always inlines, and keeps the rest out of line. Where it
// inlines only some calls to one, its own inliner runs first on the functions concerned. Without
// `known`, it runs the reference on a copy to find out.
void SettleBindings(llvm::Module& module, const Reference& reference, const Bindings* known);

// Sends the calls that are left to a marked export to a local name for it.
void BindInlinedExportsLocally(llvm::Module& module);

void AddPreemptible(const llvm::Function& function, plan::Traits& traits);

}  // namespace passgym::service
