#include "search/strategies/random_search.h"

#include "search/hyperparameters.h"

namespace passgym::search {

void RandomSearch::Explore(Neighbourhood& neighbourhood, Evaluation start) {
  base::Rng& rng = neighbourhood.rng();
  while (!neighbourhood.Exhausted()) {
    std::vector<plan::Plan> plans;
    for (int left = neighbourhood.RoomFor(WholeHyperparameter("round.variants")); left > 0;
         --left) {
      Variant moves;
      neighbourhood.function_moves().SetBase(start);
      neighbourhood.function_moves().Fill(moves, rng.Chance(0.5));
      std::erase_if(moves, [&, share = rng.Uniform()](const Move&) { return !rng.Chance(share); });
      do {
        moves.push_back(neighbourhood.module_moves().Draw(start.plan));
      } while (rng.Chance(0.5));
      plans.push_back(With(start.plan, moves));
    }
    neighbourhood.Offer(plans, &start);
  }
}

}  // namespace passgym::search
