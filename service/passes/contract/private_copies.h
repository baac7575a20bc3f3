// Clause 1: a call that clang would have inlined must not bind to code from another file.
#pragma once

#include <llvm/IR/Module.h>

#include "service/passes/scope.h"

namespace passgym::service {

// Whether it defines a function that it need not emit, as it would a C++ or C99 inline one.
bool HasInlineFunctions(const llvm::Module& module);

// `out_of_line` has the inline functions that the reference does not inline everywhere. Calls to
// those may bind as they do there.

// Gives this module its own copy of each C99 or `gnu_inline` definition, for which there may be no
// other, or an unrelated one. It has to come before passes drop their bodies.
void CopyInlineDefinitions(llvm::Module& module, const SiteSet& out_of_line);

// Makes private what is left of C++'s inline functions, and of `always_inline` ones, since another
// file's copy may be built for another processor.
void StopSharingCopies(llvm::Module& module, const SiteSet& out_of_line);

// An internal function with the same body, named after it.
llvm::Function* PrivateCopy(llvm::Function& function, const llvm::Twine& suffix);

}  // namespace passgym::service
