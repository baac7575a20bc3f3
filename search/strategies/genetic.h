// A steady-state genetic algorithm: tournament selection, crossover, a round of mutations, and
// replacement of the worst. Crossover gives each function the choices of the parent in which it is
// smaller, and mixes the module's at random.
#pragma once

#include "search/local_search.h"

namespace passgym::search {

class Genetic final : public LocalSearch {
  void Explore(Neighbourhood& neighbourhood, Evaluation start) override;
};

}  // namespace passgym::search
