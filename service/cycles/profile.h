// The profile that a run would give, worked out from the IR and the values of a call's arguments.
#pragma once

#include <map>
#include <vector>

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "service/cycles/known_values.h"

namespace passgym::cycles {

// Totals over all the calls of one function.
struct FunctionProfile {
  double calls = 0;
  // By the block's position and then by successor. Empty for a block that is never left.
  std::vector<std::vector<double>> edges;
  double surprises = 0;      // Branches on data that went their less likely way.
  double library_bytes = 0;  // Handed to memcpy, memmove and memset.
};

// By the function's position in the module, so that it fits any copy. Only those that are reached.
using Profile = std::map<size_t, FunctionProfile>;

struct Entry {
  llvm::Function* function = nullptr;
  Constants arguments;  // One for each parameter.
};

// The profile of calling each entry once. This rewrites the module's functions, though never their
// blocks or edges, so code is to be generated from another copy.
Profile InferProfile(llvm::Module& module, const llvm::TargetMachine& machine,
                     const std::vector<Entry>& entries);

// Sets the function's branch weights, and nothing else.
void ApplyProfile(const FunctionProfile& profile, llvm::Function& function);

}  // namespace passgym::cycles
