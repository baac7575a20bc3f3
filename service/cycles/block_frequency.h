// How often each machine block runs in one call of its function.
#pragma once

#include <vector>

#include <llvm/CodeGen/MachineFunction.h>

namespace passgym::cycles {

// The expected visits by block number, from the edges' probabilities. LLVM's own frequencies only
// approximate the loops with several entries that tail duplication makes; these are exact.
std::vector<double> BlockFrequencies(const llvm::MachineFunction& function);

}  // namespace passgym::cycles
