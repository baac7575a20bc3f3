// Orders a function's blocks so that more branches have a short encoding, or are not needed. A
// branch that is still long then goes through a near one that has its target and its condition.
// It runs after LLVM's own placement of blocks.
#pragma once

#include <llvm/IR/Module.h>

namespace passgym::service {

inline constexpr const char* kShortensBranches = "passgym-shorten-branches";

// Adds the pass to each later back end of this process, if a function has that attribute.
void InstallBranchShortening(const llvm::Module& module);

}  // namespace passgym::service
