// Shares out the outcome of one candidate among the moves that it made side by side.
#pragma once

#include <vector>

#include "search/evaluator.h"
#include "search/move.h"

namespace passgym::search {

struct Credit {
  Variant moves;  // Several, if their effects cannot be told apart.
  env::Functions reach;
  double gain = 0;
  double cost = 0;  // Of its reach, before the moves.
};

// A function that came or went ties together the moves on it and on its callers. Neither
// evaluation has failed.
std::vector<Credit> AssignCredit(const Variant& moves, const Evaluation& before,
                                 const Evaluation& after, const env::CallGraph& graph);

// What turns the parent's plan into another: a move for each group of functions that differ, or one
// move for the module if that differs, or if the parent's functions have no costs.
Variant MovesTo(const plan::Plan& plan, const Evaluation& parent, const env::CallGraph& graph);

}  // namespace passgym::search
