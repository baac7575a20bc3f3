// The default for size: a hill climber for every function at once, which adapts its moves. It draws
// what has paid more often, spends less on functions that keep failing, and takes back the idle
// choices of a winning move.
#pragma once

#include "search/local_search.h"

namespace passgym::search {

class PerFunctionSearch final : public LocalSearch {
  void Explore(Neighbourhood& neighbourhood, Evaluation start) override;
};

}  // namespace passgym::search
