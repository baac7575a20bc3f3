// Finds the jumps of the reference that only its passes bring about, as when a helper's flag is
// folded once the helper is inlined. passgym-conform could not make those after other passes.
#pragma once

#include "service/passes/contract/reference.h"

namespace passgym::service {

// Gives the functions concerned as little of the reference's passes as makes those jumps plain.
void FollowReferenceToJumps(const Reference& reference, llvm::Module& module);

}  // namespace passgym::service
