// Values for the loop bounds that come from memory or from a caller that is not known.
#pragma once

#include <cstdint>

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>

#include "service/cycles/known_values.h"

namespace passgym::cycles {

inline constexpr uint64_t kDefaultSize = 100;

// Guesses the bound rather than the trip count, so that a vector loop and its remainder together
// do the work of the scalar loop. The keys are arguments, loads and calls.
llvm::DenseMap<const llvm::Value*, llvm::Constant*> GuessSizes(const llvm::LoopInfo& loops,
                                                               AddressSpace& addresses);

}  // namespace passgym::cycles
