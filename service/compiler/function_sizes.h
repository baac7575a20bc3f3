#pragma once

#include <string>
#include <vector>

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "service/api/function_list.h"

namespace passgym::service {

// Generates code for the named functions alone, which ruins the module. Gives the bytes of each
// one's code and, in ELF, of its unwind entry, jump tables, constants and likely padding. They do
// not depend on which others are named, and guide a search, but do not add up to the object's size.
FunctionSizes GenerateFunctionSizes(llvm::Module& module, const std::vector<std::string>& names,
                                    llvm::TargetMachine& machine);

}  // namespace passgym::service
