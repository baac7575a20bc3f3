// Calling a kernel whose signature is known only at run time, at the cost of a direct call.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <llvm/IR/Module.h>

#include "service/api/kernel_call.h"

namespace passgym::service {

// Calls `kernel` `count` times. Each argument is in the low bytes of its slot, and the result goes
// into the slot after them.
using Caller = void (*)(void* kernel, uint64_t* slots, int64_t count);
inline constexpr const char* kCallerName = "passgym.caller";

// An object file for this machine that defines it.
std::string CompileCaller(const KernelCall& call);

// Why the module's entry point cannot be called in this way. Empty if it can.
std::string SignatureMismatch(const llvm::Module& module, const KernelCall& call);

}  // namespace passgym::service
