#include "search/strategies/hill_climbing.h"

#include "search/hyperparameters.h"

namespace passgym::search {

void HillClimbing::Explore(Neighbourhood& neighbourhood, Evaluation start) {
  for (Evaluation base = std::move(start); !neighbourhood.Exhausted();)
    base = neighbourhood.OrBest(neighbourhood.Improve(base, WholeHyperparameter("round.variants")));
}

}  // namespace passgym::search
