// Simulated annealing (Kirkpatrick et al., 1983). A move that loses the fraction d of its
// functions' cost is accepted with the chance exp(-d / T). T falls as the budget or the time runs
// out.
#pragma once

#include "search/local_search.h"

namespace passgym::search {

class Annealing final : public LocalSearch {
  void Explore(Neighbourhood& neighbourhood, Evaluation start) override;
};

}  // namespace passgym::search
