// Clause 1. For what a processor lacks, the back end calls helpers such as __aeabi_uidiv. Firmware
// and kernels may link only some of them, or none.
#pragma once

#include <llvm/IR/Module.h>

#include "plan/traits.h"
#include "service/passes/contract/reference.h"

namespace passgym::service {

// The imports that LLVM's instruction selection adds. Helpers that come together count as one.
plan::Traits HelpersOf(const llvm::Module& module);

// A mark for size makes a wide shift, or a division by a constant, into a call. The first of these
// notes the reference's level, if the mark would bring a helper that the reference lacks. The
// second then gives that level's marks to the functions with such instructions.
void NoteLevelForHelpers(llvm::Module& module, const Reference& reference);
void CallNoHelperForSize(llvm::Module& module);

}  // namespace passgym::service
