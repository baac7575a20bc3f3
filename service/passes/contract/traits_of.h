// Reads off a module what the judge compares.
#pragma once

#include <llvm/IR/Module.h>

#include "plan/traits.h"

namespace passgym::service {

// It does not change the module.
plan::Traits TraitsOf(llvm::Module& module);

}  // namespace passgym::service
