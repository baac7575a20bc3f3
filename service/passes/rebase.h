// Instructions are short only for small offsets from a register. So where a function reaches far
// into an object, it can pay to hold a pointer into the middle of it.
#pragma once

#include <llvm/IR/Function.h>

namespace passgym::service {

// With `keeps_base`, the far accesses get further pointers. Without it, one pointer takes the place
// of the base, and needs no further register.
void RebasePointers(llvm::Function& function, bool keeps_base);

}  // namespace passgym::service
