// The memory that a function can reach other than through its arguments.
#pragma once

#include <optional>
#include <vector>

#include <llvm/IR/Module.h>

namespace passgym::service {

using Variables = std::vector<llvm::GlobalVariable*>;

// The global variables that the function and its callees may read or write, constants aside.
// Nothing if there may be more: it calls unknown code, can load a pointer from a variable, or may
// hand memory over to another thread.
std::optional<Variables> VariablesInReach(llvm::Function& function);

bool HoldsPointer(const llvm::Type* type);

}  // namespace passgym::service
