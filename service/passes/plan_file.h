// passgym-plan<FILE> runs the plan in a file that `tune`, `suggest` or `apply` wrote, and sets its
// LLVM options. Only the plugin has it.
#pragma once

#include <llvm/Passes/PassBuilder.h>

#include "service/passes/context.h"

namespace passgym::service {

void RegisterPlanPass(llvm::PassBuilder& builder, PassContext& context);

}  // namespace passgym::service
