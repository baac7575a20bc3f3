// The rules of type for the most common instructions.
#pragma once

#include <llvm/IR/Instruction.h>

namespace passgym::service {

// False if in doubt. Attachments, and how a call fits its callee, are for the caller to check.
bool IsPlainAndValid(const llvm::Instruction& instruction);

}  // namespace passgym::service
