// Clause 4: LLVM's mergefunc, for the functions that no program can tell apart.
#pragma once

#include <llvm/IR/Module.h>

#include "service/passes/context.h"

namespace passgym::service {

void MergeAlikeFunctions(llvm::Module& module, PassContext& context);

}  // namespace passgym::service
