// The cycles of one call of a function, without those spent inside its callees in the module.
#pragma once

#include <vector>

#include "service/cycles/machine_code.h"

namespace passgym::cycles {

// A loop without its inner loops, or the code outside all loops. Its blocks are priced together,
// because a chain of dependent instructions runs through them and the CPU overlaps them.
struct RegionCost {
  double iterations = 0;  // In one call of the function.
  double cycles = 0;      // Of one iteration, on average.
};

// The regions that are reached. The function's CPU must have a scheduling model.
std::vector<RegionCost> PriceRegions(const llvm::MachineFunction& function,
                                     const EmittedBlocks& emitted);

}  // namespace passgym::cycles
