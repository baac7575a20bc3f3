#include "models/training/rank/fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "models/neighbours.h"
#include "models/training/learner.h"
#include "search/policy/rollout.h"

namespace passgym {
namespace {

constexpr size_t kWidth = 128;
constexpr double kDropout = 0.3;
constexpr double kWeightDecay = 0.1;
// With few examples, each is played several times in an epoch.
constexpr size_t kFewestPlays = 1000;
constexpr size_t kMostScoredInTraining = 500;
// Beyond this, the neighbours' table would outgrow a policy file.
constexpr size_t kMostNeighbours = 50'000;

struct Regimen {
  // Features tell programs apart far better than they predict gains. Shifted by up to this many
  // deviations, they cannot be learnt by heart.
  double blur;
  double rate;
  double exploring_chance;
  double stake_power;  // A try counts by the most that it could gain, to this power.
};
constexpr Regimen kForSize{.blur = 1.2, .rate = 1e-3, .exploring_chance = 0.3, .stake_power = 1};
// Examples are fewer, their prices are noisy, and a few gain tenfold.
constexpr Regimen kForSpeed{.blur = 5, .rate = 3e-3, .exploring_chance = 0.8, .stake_power = 0.5};

Normalisation NormalisationOf(std::span<const Example> examples) {
  std::vector<Features> rows;
  for (const Example& example : examples) rows.push_back(example.features);
  return Normalisation::Of(rows);
}

// The first try has nothing to improve on, and may be used with nothing to fall back to. So it is
// judged against a poor recipe, which makes losses count.
double BarFor(const Playthrough& play, std::vector<double> gains) {
  if (play.best()) return *play.best();
  std::ranges::sort(gains);
  return gains[gains.size() / 4];
}

struct Lessons {
  Regimen regimen;
  Table inputs;
  Table allowed;
  Table improvements;

  void AddPlay(const Example& example, const Game& game, const Network& network, Rng& rng) {
    Playthrough play(example, game);
    for (int tries = 0; tries < game.tries; ++tries) {
      const Attempts& attempts = play.attempts();
      const double bar = BarFor(play, example.gains);
      std::vector<bool> untried;
      std::vector<double> better;
      for (const double gain : example.gains) {
        untried.push_back(!attempts.HasTried(untried.size()));
        better.push_back(untried.back() ? example.weight * std::max(gain - bar, 0.0) : 0);
      }
      const double stake = std::ranges::max(better);
      if (stake == 0) return;
      for (double& improvement : better) improvement *= std::pow(stake, regimen.stake_power - 1);
      std::vector<float> input = network.normalisation().Apply(attempts.input());
      for (float& feature : std::span(input).first(example.features.size()))
        feature += static_cast<float>(regimen.blur * (2 * rng.Uniform() - 1));
      inputs.Add(input);
      allowed.Add(untried);
      improvements.Add(better);
      play.Try(rng.Chance(regimen.exploring_chance)
                   ? rng.Weighted(Chances(network.Scores(attempts.input()), untried))
                   : *attempts.Next(network));
    }
  }
};

}  // namespace

std::shared_ptr<const Scorer> FitNetwork(const PricedPortfolio& priced, const FitOptions& options,
                                         const std::function<void(CurveRow)>& on_epoch) {
  const auto& [examples, validation, game] = priced;
  const size_t recipes = examples.front().gains.size();
  const Normalisation normalisation = NormalisationOf(examples);
  const Regimen& regimen = options.goal == Goal::kSpeed ? kForSpeed : kForSize;
  Rng rng(options.seed);
  Learner learner(
      {.widths = {Attempts::InputSize(normalisation.mean.size(), recipes), kWidth, kWidth, recipes},
       .dropout = kDropout,
       .weight_decay = kWeightDecay,
       .device = options.device,
       .seed = rng.Next()});
  std::shared_ptr<const Network> network = learner.Export(normalisation);
  std::shared_ptr<const Network> best;
  double best_merit = 0;
  for (int epoch = 1; epoch <= options.epochs; ++epoch) {
    Lessons lessons{regimen};
    for (size_t turn = 0; turn < std::max(examples.size(), kFewestPlays); ++turn)
      lessons.AddPlay(examples[turn % examples.size()], game, *network, rng);
    const double rate =
        regimen.rate * (1 + std::cos(std::numbers::pi * (epoch - 1) / options.epochs)) / 2;
    const double loss = lessons.inputs.rows == 0
                            ? 0
                            : learner.Imitate(lessons.inputs, lessons.allowed, lessons.improvements,
                                              {.rate = rate, .seed = rng.Next()});
    network = learner.Export(normalisation);
    const double merit = MeritOf(*network, validation, game);
    if (!best || merit > best_merit) {
      best = network;
      best_merit = merit;
    }
    const std::span sample =
        std::span(examples).first(std::min(examples.size(), kMostScoredInTraining));
    on_epoch({.progress = epoch,
              .loss = loss,
              .training = MeritOf(*network, sample, game),
              .validation = merit});
  }
  return best;
}

std::shared_ptr<const Scorer> FitFixedOrder(const PricedPortfolio& priced) {
  const Example& any = priced.training.front();
  const size_t recipes = any.gains.size();
  Layer layer{std::vector<float>(recipes * Attempts::InputSize(any.features.size(), recipes)),
              std::vector<float>(recipes)};
  for (size_t score = recipes;
       const size_t recipe : GreedyOrder(priced.training, recipes, priced.game))
    layer.biases[recipe] = static_cast<float>(score--);
  return std::make_shared<Network>(Normalisation(), std::vector{layer});
}

std::shared_ptr<const Scorer> FitNeighbours(const PricedPortfolio& priced) {
  const Normalisation normalisation = NormalisationOf(priced.training);
  Table features;
  Table gains;
  for (const Example& example :
       std::span(priced.training).first(std::min(priced.training.size(), kMostNeighbours))) {
    features.Add(normalisation.Apply(example.features));
    // Each counts as it does in the merit: by its weight, and with the baseline to fall back to.
    std::vector<double> counted;
    for (const double gain : example.gains)
      counted.push_back(example.weight * (priced.game.is_by_function ? gain : std::max(gain, 0.0)));
    gains.Add(counted);
  }
  std::shared_ptr<const Scorer> best;
  double best_merit = 0;
  for (const size_t count : {1, 3, 10, 30, 100, 300}) {
    if (count > features.rows) break;
    const auto neighbours =
        std::make_shared<Neighbours>(normalisation, features.values, gains.values, count);
    const double merit = MeritOf(*neighbours, priced.validation, priced.game);
    if (!best || merit > best_merit) {
      best = neighbours;
      best_merit = merit;
    }
  }
  return best;
}

}  // namespace passgym
