// Leaves users' IR as `clang -Oz` would have before its first pass. Running it twice does no harm.
#pragma once

#include <llvm/IR/Module.h>

namespace passgym {

// Lifts -O0's optnone and noinline, adds the size attributes, and drops the names of local values
// for good. Returns the number of functions on which it lifted any.
int PrepareModule(llvm::Module& module);

}  // namespace passgym
