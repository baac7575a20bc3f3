// A pass cannot be given another module, so these change what is in its own.
#pragma once

#include <llvm/IR/Module.h>

namespace passgym::service {

void Empty(llvm::Module& module);

// `to` is empty, and both have one context.
void MoveContent(llvm::Module& from, llvm::Module& to);

}  // namespace passgym::service
