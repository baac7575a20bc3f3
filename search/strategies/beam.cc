#include "search/strategies/beam.h"

#include "search/hyperparameters.h"
#include "search/population.h"

namespace passgym::search {

void Beam::Explore(Neighbourhood& neighbourhood, Evaluation start) {
  Population beam(std::move(start), WholeHyperparameter("beam.width"));
  while (!neighbourhood.Exhausted()) {
    for (const Evaluation& member : std::vector(beam.members()))
      beam.Offer(neighbourhood.Improve(member, WholeHyperparameter("beam.variants")));
  }
}

}  // namespace passgym::search
