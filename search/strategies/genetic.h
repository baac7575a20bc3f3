// A steady-state genetic algorithm: tournament selection, crossover, mutation, and replacement of
// the worst. Crossover lines the parents up at the baseline, because an action means one thing
// ahead of it and another after it. A population that has stopped gaining is replaced.
#pragma once

#include "search/strategy.h"

namespace passgym {

class Genetic final : public Strategy {
 public:
  void Search(Evaluator& evaluator, Rng& rng) override;
};

}  // namespace passgym
