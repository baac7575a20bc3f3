// Monte Carlo tree search: UCT (Kocsis and Szepesvari, 2006) with progressive widening. A node is a
// plan, and a round from it gives a child. Costs do not vary from visit to visit, so a node is
// worth the best plan below it, not the mean.
#pragma once

#include "search/local_search.h"

namespace passgym::search {

class Mcts final : public LocalSearch {
  void Explore(Neighbourhood& neighbourhood, Evaluation start) override;
};

}  // namespace passgym::search
