// Greedy search: each choice in turn, the weightiest first, is tried at the module or on every
// function at once, and is kept wherever it pays. Then the sweep starts again.
#pragma once

#include "search/local_search.h"

namespace passgym::search {

class Greedy final : public LocalSearch {
  void Explore(Neighbourhood& neighbourhood, Evaluation start) override;
};

}  // namespace passgym::search
