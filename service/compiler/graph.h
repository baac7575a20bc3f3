#pragma once

#include <string>

#include <llvm/IR/Module.h>

namespace passgym::service {

// Instructions, variables and constants, with control, data and call edges, after ProGraML (Cummins
// et al., 2021). It is the number of nodes as an int32_t, the GraphNodes, and then the GraphEdges.
std::string SerializedGraph(const llvm::Module& module);

}  // namespace passgym::service
