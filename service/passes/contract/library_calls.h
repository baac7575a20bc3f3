// LLVM turns code into calls to the C library, and one such call into another. That is right only
// if the functions are the library's own.
#pragma once

#include <llvm/IR/Module.h>

namespace passgym::service {

// Turns that off wherever the program may have a function of its own by such a name.
void KeepLibraryCallsAsWritten(llvm::Module& module);

// The back end makes a call of a structure's copy, the sooner if the function is marked for size.
// In the program's own memcpy or memset, that would be a call to itself.
void ExpandCopiesInIdioms(llvm::Module& module);

}  // namespace passgym::service
