// What a function must contain for a pass to have anything to do in it. Most passes compute
// dominators and loops before they look.
#pragma once

#include <string_view>

#include <llvm/IR/Function.h>

namespace passgym::service {

// False only if the pass would leave the function, and the rest of the module, exactly as it is.
using Precondition = bool (*)(const llvm::Function&);

// Of one function pass, such as "sroa" or "loop(indvars,loop-deletion)". Null if it has none.
Precondition PreconditionOf(std::string_view pass);

}  // namespace passgym::service
