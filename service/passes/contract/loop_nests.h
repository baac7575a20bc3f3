// When the trips of a nest of loops may run in another order. LLVM's own tests miss a store's
// dependence on itself, and bounds that are not rectangular.
#pragma once

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

namespace passgym::service {

// For interchange of any two of the loops in `nest`.
bool MayInterchange(llvm::Loop& nest, llvm::ScalarEvolution& evolution, llvm::AAResults& aliases);

// For unroll-and-jam of `outer`, which has one inner loop. LLVM tests the rest.
bool MayJam(llvm::Loop& outer, llvm::ScalarEvolution& evolution);

}  // namespace passgym::service
