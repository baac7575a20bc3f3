#include "training/rank/rank.h"

#include <algorithm>
#include <array>
#include <format>

#include "search/suggest.h"
#include "training/rank/fit.h"
#include "training/rank/mutations.h"
#include "training/rank/pricer.h"
#include "training/rank/rivals.h"

namespace passgym {
namespace {

constexpr size_t kWinnersPerPlace = 3;
constexpr int kGenerations = 3;
// About what each level gets of a suggestion's tries, and a little more.
constexpr Game kByFunction{.tries = 6, .is_by_function = true};
constexpr Game kBeforeFunctions{.tries = 4};
constexpr Game kModulesAlone{.tries = SuggestOptions::kDefaultTries};

// The rivals come after the network.
constexpr std::array kScorers = {"network", "fixed", "nearest"};
using Portfolios = std::array<Portfolio, kScorers.size()>;

// Early places of an order are likelier.
const Recipe& Parent(const std::vector<Recipe>& order, Rng& rng) {
  return order[std::min(rng.Below(order.size()), rng.Below(order.size()))];
}

class PortfolioTrainer {
 public:
  explicit PortfolioTrainer(Training& training)
      : training_(training),
        goal_(FindObjective(training.policy.objective).goal),
        rng_(training.options.seed) {
    const std::span<const Subject> all = training.syllabus.training();
    const size_t mined = std::min<size_t>(training.plan.mined, all.size());
    mined_ = all.first(mined);
    // A recipe flatters the program that it was found on, so that is left out if others suffice.
    priced_ = all.size() >= 3 * mined ? all.subspan(mined) : all;
    // The same however many programs follow, so that a longer run finds its prices stored.
    judges_ = all.subspan(std::min(mined, all.size() - mined), mined);
  }

  // Empty if no program gives an example.
  Portfolios Learn(const Level& level, size_t size, const Game& game) {
    Pricer pricer(training_, level);
    const std::vector<Recipe> recipes = Choose(pricer, size, game);
    if (recipes.empty()) return {};
    PricedPortfolio priced{
        pricer.Price("on training programs", priced_, recipes),
        pricer.Price("on validation programs", training_.syllabus.validation(), recipes), game};
    if (priced.validation.empty())
      throw InputError("the baseline fails, or leaves no code, on every validation program");

    const std::string stage = "fitting the network for " + pricer.Name();
    training_.options.on_progress(stage, 0);
    const std::array scorers = {
        FitNetwork(priced,
                   {training_.plan.epochs, training_.options.seed, goal_, training_.options.device},
                   [&](CurveRow row) {
                     row.network = pricer.Name();
                     curve_.push_back(row);
                     WriteCurves(training_.work, curve_, "epochs");
                     training_.options.on_progress(
                         stage, static_cast<double>(row.progress) / training_.plan.epochs);
                   }),
        FitFixedOrder(priced), FitNeighbours(priced)};
    Portfolios portfolios;
    for (size_t i = 0; i < scorers.size(); ++i) {
      portfolios.at(i) = {recipes, scorers.at(i)};
      scores_.push_back({std::format("{}, {} tries, {}", pricer.Name(), game.tries, kScorers.at(i)),
                         GainsByTry(*scorers.at(i), priced.validation, game).back()});
    }
    return portfolios;
  }

  const std::vector<Score>& scores() const { return scores_; }

 private:
  // Winners suit one program each. Their offspring join parts that help on different code.
  std::vector<Recipe> Choose(Pricer& pricer, size_t size, const Game& game) {
    std::vector<Recipe> pool = pricer.Mine(mined_);
    pool.resize(std::min(pool.size(), kWinnersPerPlace * size));
    for (int generation = 0;; ++generation) {
      const std::vector<Example> examples = pricer.Price("to choose among them", judges_, pool);
      if (examples.empty() || pool.empty()) return {};
      std::vector<Recipe> chosen;
      for (const size_t recipe : GreedyOrder(examples, size, game)) chosen.push_back(pool[recipe]);
      if (generation == kGenerations) return chosen;
      const size_t before = pool.size();
      for (size_t birth = 0; birth < size; ++birth) {
        const Recipe& first = Parent(chosen, rng_);
        const Recipe& second = Parent(chosen, rng_);
        const Recipe child = goal_ == Goal::kSpeed
                                 ? CrossedKnobs(first, second, training_.actions, rng_)
                                 : Crossed(first, second, rng_);
        if (std::ranges::count(pool, child) == 0) pool.push_back(child);
      }
      if (pool.size() == before) return chosen;
    }
  }

  Training& training_;
  Goal goal_;
  Rng rng_;
  std::span<const Subject> mined_;
  std::span<const Subject> priced_;
  std::span<const Subject> judges_;
  std::vector<CurveRow> curve_;
  std::vector<Score> scores_;
};

}  // namespace

std::vector<Score> TrainRanking(Training& training) {
  PortfolioTrainer trainer(training);
  const size_t size = training.plan.portfolio;
  Portfolios functions;
  if (FindObjective(training.policy.objective).function_costs != nullptr) {
    functions = trainer.Learn({.is_by_function = true}, size, kByFunction);
  }
  const std::vector<Recipe>& tweaked = functions.front().recipes;
  const Portfolios modules = tweaked.empty() ? trainer.Learn({}, size, kModulesAlone)
                                             : trainer.Learn({.tweaks = tweaked.front().tweaks},
                                                             (size + 1) / 2, kBeforeFunctions);
  if (modules.front().recipes.empty())
    throw InputError("the baseline fails on the training programs");
  for (size_t i = 0; i < kScorers.size(); ++i) {
    training.Write(
        i == 0 ? training.options.output : training.work / std::format("{}.policy", kScorers.at(i)),
        Ranking{modules.at(i), functions.at(i)});
  }
  return trainer.scores();
}

}  // namespace passgym
