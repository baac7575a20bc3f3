#include "training/rank/examples.h"

#include <algorithm>
#include <numeric>

namespace passgym::training {

models::Normalisation NormalisationOf(std::span<const Example> examples) {
  std::vector<models::Features> rows;
  for (const Example& example : examples) rows.push_back(example.features);
  return models::Normalisation::Of(rows);
}

Playthrough::Playthrough(const Example& example, const Game& game)
    : example_(example),
      is_by_function_(game.is_by_function),
      attempts_(example.features, example.gains.size()) {}

void Playthrough::Try(size_t plan) {
  const double gain = example_.gains[plan];
  if (!best_) best_ = reference_ = is_by_function_ ? gain : 0;
  best_ = std::max(*best_, gain);
  attempts_.Note(plan, std::max(gain - reference_, models::kWorstGain));
}

std::vector<double> GainsByTry(const models::Scorer& scorer, std::span<const Example> examples,
                               const Game& game) {
  std::vector<double> means(game.tries);
  double weight = 0;
  for (const Example& example : examples) {
    Playthrough play(example, game);
    for (double& mean : means) {
      if (const std::optional<size_t> next = play.attempts().Next(scorer)) play.Try(*next);
      mean += example.weight * *play.best();
    }
    weight += example.weight;
  }
  for (double& mean : means) mean /= weight;
  return means;
}

double MeritOf(const models::Scorer& scorer, std::span<const Example> examples, const Game& game) {
  const std::vector<double> gains = GainsByTry(scorer, examples, game);
  return std::reduce(gains.begin(), gains.end()) / game.tries;
}

std::vector<size_t> GreedyOrder(std::span<const Example> examples, size_t count, const Game& game) {
  std::vector<size_t> order;
  // The first is judged with its losses, as it may be used with nothing to fall back to.
  std::vector<double> best(examples.size(), models::kWorstGain);
  while (order.size() < count) {
    std::vector<double> added(examples.front().gains.size());
    for (size_t i = 0; i < examples.size(); ++i) {
      for (size_t plan = 0; plan < added.size(); ++plan)
        added[plan] += examples[i].weight * std::max(examples[i].gains[plan] - best[i], 0.0);
    }
    const auto most = std::ranges::max_element(added);
    if (*most == 0 && !order.empty()) break;
    order.push_back(most - added.begin());
    for (size_t i = 0; i < examples.size(); ++i)
      best[i] = std::max(
          {best[i], examples[i].gains[order.back()], game.is_by_function ? models::kWorstGain : 0});
  }
  return order;
}

}  // namespace passgym::training
