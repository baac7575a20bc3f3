// Clause 6. The x87 works on floats and doubles in 80 bits, and rounds one only when it goes to
// memory. So any change to a function that has them, down to a spill, may change its results.
#pragma once

#include <llvm/IR/Module.h>

#include "plan/traits.h"
#include "service/passes/context.h"

namespace passgym::service {

bool HasExcessPrecision(const llvm::Function& function);

// The judge then takes only the reference's own code for such a function.
void AddX87Code(const llvm::Function& function, plan::Traits& traits);

// Makes the pipeline's options a part of such functions, since the judge sees only the IR.
void ShowOptionsInX87Code(llvm::Module& module, const PassContext& context);

}  // namespace passgym::service
