// An outliner on IR. WebAssembly's back end has none, and Thumb's takes only code with equal
// registers. A run of instructions in one block becomes a function if it recurs with the same
// constants. Its other inputs become arguments, and it may leave one value.
#pragma once

#include <llvm/IR/Module.h>

namespace passgym::service {

// It does nothing on other targets.
void OutlineIr(llvm::Module& module);

}  // namespace passgym::service
