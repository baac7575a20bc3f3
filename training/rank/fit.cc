#include "training/rank/fit.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "search/rollout.h"
#include "training/learner.h"
#include "training/rank/rivals.h"

namespace passgym::training {
namespace {

constexpr size_t kHiddenWidth = 128;
constexpr double kDropout = 0.3;
constexpr double kWeightDecay = 0.1;
// With few examples, each is played several times in an epoch.
constexpr size_t kFewestPlays = 1000;
constexpr size_t kMostScoredInTraining = 500;

struct FitHyperparameters {
  // Features tell programs apart far better than they predict gains. Shifted by up to this many
  // deviations, they cannot be learnt by heart.
  double blur;
  // The chance that an example is played with the features of a look-alike, to the same end.
  double disguise_chance;
  double rate;
  double exploring_chance;
};
constexpr FitHyperparameters kForSize{
    .blur = 1.7, .disguise_chance = 0.7, .rate = 2e-3, .exploring_chance = 0.3};
// Examples are fewer, their prices are noisy, and a few gain tenfold.
constexpr FitHyperparameters kForSpeed{
    .blur = 5, .disguise_chance = 0, .rate = 3e-3, .exploring_chance = 0.8};

// The first try has nothing to improve on, and may be used with nothing to fall back to. So it is
// judged against a poor plan, which makes losses count.
double BarFor(const Playthrough& play, std::vector<double> gains) {
  if (play.best()) return *play.best();
  std::ranges::sort(gains);
  return gains[gains.size() / 4];
}

struct Samples {
  FitHyperparameters hyperparameters;
  Table inputs;
  Table allowed;
  Table improvements;

  void AddPlay(const Example& example, const Game& game, const models::Network& network,
               base::Rng& rng) {
    Playthrough play(example, game);
    for (int tries = 0; tries < game.tries; ++tries) {
      const models::Attempts& attempts = play.attempts();
      const double bar = BarFor(play, example.gains);
      std::vector<bool> untried;
      std::vector<double> better;
      for (const double gain : example.gains) {
        untried.push_back(!attempts.HasTried(untried.size()));
        better.push_back(untried.back() ? example.weight * std::max(gain - bar, 0.0) : 0);
      }
      const double stake = std::ranges::max(better);
      if (stake == 0) return;
      // A try counts by the root of the most that it could gain, or a few would decide all.
      for (double& improvement : better) improvement /= std::sqrt(stake);
      std::vector<float> input = network.normalisation().Apply(attempts.input());
      for (float& feature : std::span(input).first(example.features.size()))
        feature += static_cast<float>(hyperparameters.blur * (2 * rng.Uniform() - 1));
      inputs.Add(input);
      allowed.Add(untried);
      improvements.Add(better);
      play.Try(rng.Chance(hyperparameters.exploring_chance)
                   ? rng.Weighted(search::Chances(network.Scores(attempts.input()), untried))
                   : *attempts.Next(network));
    }
  }
};

}  // namespace

std::shared_ptr<const models::Scorer> FitNetwork(const PricedPortfolio& priced,
                                                 const FitOptions& options,
                                                 const std::function<void(CurveRow)>& on_epoch) {
  const auto& [examples, validation, game] = priced;
  const size_t plans = examples.front().gains.size();
  const models::Normalisation normalisation = NormalisationOf(examples);
  const FitHyperparameters& hyperparameters =
      options.goal == plan::Goal::kSpeed ? kForSpeed : kForSize;
  const std::vector<std::vector<size_t>> alike = LookAlikes(priced);
  base::Rng rng(options.seed);
  Learner learner({.widths = {models::Attempts::InputSize(normalisation.mean.size(), plans),
                              kHiddenWidth, kHiddenWidth, plans},
                   .dropout = kDropout,
                   .weight_decay = kWeightDecay,
                   .device = options.device,
                   .seed = rng.Next()});
  std::shared_ptr<const models::Network> network = learner.Export(normalisation);
  std::shared_ptr<const models::Network> best;
  double best_merit = 0;
  for (int epoch = 1; epoch <= options.epochs; ++epoch) {
    Samples samples{hyperparameters};
    for (size_t turn = 0; turn < std::max(examples.size(), kFewestPlays); ++turn) {
      const size_t place = turn % examples.size();
      Example example = examples[place];
      if (rng.Chance(hyperparameters.disguise_chance))
        example.features = examples[rng.Pick(alike[place])].features;
      samples.AddPlay(example, game, *network, rng);
    }
    const double rate =
        hyperparameters.rate * (1 + std::cos(std::numbers::pi * (epoch - 1) / options.epochs)) / 2;
    const double loss = samples.inputs.rows == 0
                            ? 0
                            : learner.Imitate(samples.inputs, samples.allowed, samples.improvements,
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

}  // namespace passgym::training
