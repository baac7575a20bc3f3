// Clause 1. The back end makes some instructions into calls to a library, which the link must have.
#pragma once

#include <llvm/IR/Instruction.h>

#include "plan/traits.h"

namespace passgym::service {

inline constexpr const char* kMathsLibrary = "the maths library";

void AddLibrariesOfBackEnd(const llvm::Instruction& instruction, plan::Traits& traits);

}  // namespace passgym::service
