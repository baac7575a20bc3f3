#include "training/rank/rivals.h"

#include <algorithm>
#include <ranges>

#include "models/neighbours.h"
#include "training/learner.h"

namespace passgym::training {
namespace {

// Beyond this, the neighbours' table would outgrow a policy file.
constexpr size_t kMostNeighbours = 50'000;
constexpr size_t kLookAlikes = 20;
constexpr size_t kMostSearchedForLookAlikes = 5000;

// Of the first `most` examples.
struct NeighbourTable {
  NeighbourTable(const PricedPortfolio& priced, size_t most)
      : normalisation(NormalisationOf(priced.training)) {
    for (const Example& example : priced.training | std::views::take(most)) {
      features.Add(normalisation.Apply(example.features));
      // Each counts as it does in the merit: by its weight, and with the baseline to fall back to.
      std::vector<double> counted;
      counted.reserve(example.gains.size());
      for (const double gain : example.gains)
        counted.push_back(example.weight *
                          (priced.game.is_by_function ? gain : std::max(gain, 0.0)));
      gains.Add(counted);
    }
  }

  std::shared_ptr<const models::Neighbours> With(size_t count) const {
    return std::make_shared<models::Neighbours>(normalisation, features.values, gains.values,
                                                std::min(count, features.rows));
  }

  models::Normalisation normalisation;
  Table features;
  Table gains;
};

}  // namespace

std::shared_ptr<const models::Scorer> FitFixedOrder(const PricedPortfolio& priced) {
  const Example& any = priced.training.front();
  const size_t plans = any.gains.size();
  models::Layer layer{
      std::vector<float>(plans * models::Attempts::InputSize(any.features.size(), plans)),
      std::vector<float>(plans)};
  for (size_t score = plans; const size_t plan : GreedyOrder(priced.training, plans, priced.game))
    layer.biases[plan] = static_cast<float>(score--);
  return std::make_shared<models::Network>(models::Normalisation(), std::vector{layer});
}

std::shared_ptr<const models::Scorer> FitNeighbours(const PricedPortfolio& priced) {
  const NeighbourTable table(priced, kMostNeighbours);
  std::shared_ptr<const models::Scorer> best;
  double best_merit = 0;
  for (const size_t count : {1, 3, 10, 30, 100, 300}) {
    if (count > table.features.rows) break;
    const auto neighbours = table.With(count);
    const double merit = MeritOf(*neighbours, priced.validation, priced.game);
    if (!best || merit > best_merit) {
      best = neighbours;
      best_merit = merit;
    }
  }
  return best;
}

std::vector<std::vector<size_t>> LookAlikes(const PricedPortfolio& priced) {
  const auto neighbours = NeighbourTable(priced, kMostSearchedForLookAlikes).With(kLookAlikes);
  std::vector<std::vector<size_t>> alike;
  alike.reserve(priced.training.size());
  for (const Example& example : priced.training)
    alike.push_back(neighbours->Nearest(example.features));
  return alike;
}

}  // namespace passgym::training
