// The places in memory that a loop stores to and loads again in every iteration.
#pragma once

#include <span>
#include <vector>

#include <llvm/Analysis/LoopInfo.h>

#include "service/cycles/machine_code.h"
#include "service/cycles/throughput.h"

namespace passgym::cycles {

// The instructions of one loop, with those places numbered: spill slots, variables on the stack,
// and addresses that the loop does not change. `loops` are those of the function's IR.
std::vector<Operation> WithFixedPlaces(std::span<const Emitted* const> trace,
                                       const llvm::LoopInfo& loops);

}  // namespace passgym::cycles
