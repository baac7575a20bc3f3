// Shares out the outcome of one candidate among the moves that it made side by side.
#pragma once

#include <vector>

#include "search/per_function/call_graph.h"
#include "search/per_function/move.h"

namespace passgym {

struct Credit {
  std::vector<Move> moves;  // Several, if their effects cannot be told apart.
  Functions reach;
  double gain = 0;
};

// A function that came or went ties together the moves on it and on its callers.
std::vector<Credit> ShareOut(const std::vector<Move>& moves, const FunctionCosts& before,
                             const FunctionCosts& after, const CallGraph& graph);

}  // namespace passgym
