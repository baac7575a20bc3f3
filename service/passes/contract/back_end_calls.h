// Clause 1. The back end makes some instructions into calls, which the link has to provide: to the
// maths library, to the one for atomics, and to helpers such as __aeabi_uidiv. Firmware and kernels
// may have only some of those helpers, so they are told apart by kind and width.
#pragma once

#include <llvm/IR/Module.h>

#include "plan/traits.h"
#include "service/passes/contract/reference.h"

namespace passgym::service {

inline constexpr const char* kMathsLibrary = "the maths library";

void AddCallsOfBackEnd(const llvm::Function& function, plan::Traits& traits);

// A mark for size makes a wide shift, or a division by a constant, into a call. The first of these
// notes the reference's level, if that may matter. The second gives that level's marks to the
// functions that would otherwise call more helpers.
void NoteLevelForHelpers(llvm::Module& module, const Reference& reference);
void CallNoHelperForSize(llvm::Module& module);

}  // namespace passgym::service
