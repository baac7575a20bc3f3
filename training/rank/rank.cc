#include "training/rank/rank.h"

#include <algorithm>
#include <array>
#include <format>

#include "search/crossover.h"
#include "search/suggest.h"
#include "training/rank/fit.h"
#include "training/rank/portfolio_evaluator.h"
#include "training/rank/rivals.h"

namespace passgym::training {
namespace {

constexpr size_t kWinnersPerPlace = 3;
constexpr int kGenerations = 3;
// About what each level gets of a suggestion's tries, and a little more.
constexpr Game kByFunction{.tries = 6, .is_by_function = true};
constexpr Game kBeforeFunctions{.tries = 4};
constexpr Game kModulesAlone{.tries = search::SuggestOptions::kDefaultTries};

// The rivals come after the network.
constexpr std::array kScorers = {"network", "fixed", "nearest"};
using Portfolios = std::array<models::Portfolio, kScorers.size()>;

// Early places of an order are likelier.
const plan::Plan& Parent(const std::vector<plan::Plan>& order, base::Rng& rng) {
  return order[std::min(rng.Below(order.size()), rng.Below(order.size()))];
}

class PortfolioTrainer {
 public:
  explicit PortfolioTrainer(Training& training)
      : training_(training),
        goal_(env::FindObjective(training.policy.objective).goal),
        rng_(training.options.seed) {
    const std::span<const ListedProgram> all = training.programs.training();
    const size_t mined = std::min<size_t>(training.effort.mined, all.size());
    mined_ = all.first(mined);
    // A plan flatters the program that it was found on, so that is left out if others suffice.
    priced_ = all.size() >= 3 * mined ? all.subspan(mined) : all;
    // The same however many programs follow, so that a longer run finds its prices stored.
    judges_ = all.subspan(std::min(mined, all.size() - mined), mined);
  }

  // Empty if no program gives an example.
  Portfolios Learn(const Level& level, size_t size, const Game& game) {
    PortfolioEvaluator evaluator(training_, level);
    const std::vector<plan::Plan> plans = Choose(evaluator, size, game);
    if (plans.empty()) return {};
    PricedPortfolio priced{
        evaluator.Price("on training programs", priced_, plans),
        evaluator.Price("on validation programs", training_.programs.validation(), plans), game};
    if (priced.validation.empty())
      throw base::InputError("the baseline fails, or leaves no code, on every validation program");

    const std::string stage = "fitting the network for " + evaluator.Name();
    training_.options.on_progress(stage, 0);
    const std::array scorers = {
        FitNetwork(
            priced,
            {training_.effort.epochs, training_.options.seed, goal_, training_.options.device},
            [&](CurveRow row) {
              row.network = evaluator.Name();
              curve_.push_back(row);
              WriteCurves(training_.work, curve_, "epochs");
              training_.options.on_progress(
                  stage, static_cast<double>(row.progress) / training_.effort.epochs);
            }),
        FitFixedOrder(priced), FitNeighbours(priced)};
    Portfolios portfolios;
    for (size_t i = 0; i < scorers.size(); ++i) {
      portfolios.at(i) = {plans, scorers.at(i)};
      scores_.push_back(
          {std::format("{}, {} tries, {}", evaluator.Name(), game.tries, kScorers.at(i)),
           GainsByTry(*scorers.at(i), priced.validation, game).back()});
    }
    return portfolios;
  }

  const std::vector<Score>& scores() const { return scores_; }

 private:
  // Winners suit one program each. Their offspring join parts that help on different code.
  std::vector<plan::Plan> Choose(PortfolioEvaluator& evaluator, size_t size, const Game& game) {
    std::vector<plan::Plan> pool = evaluator.Mine(mined_);
    pool.resize(std::min(pool.size(), kWinnersPerPlace * size));
    for (int generation = 0;; ++generation) {
      const std::vector<Example> examples = evaluator.Price("to choose among them", judges_, pool);
      if (examples.empty() || pool.empty()) return {};
      std::vector<plan::Plan> chosen;
      for (const size_t plan : GreedyOrder(examples, size, game)) chosen.push_back(pool[plan]);
      // A few judges may all prefer one plan, which would leave a suggestion's other tries unused.
      for (const plan::Plan& plan : pool) {
        if (chosen.size() < std::min<size_t>(size, game.tries) &&
            std::ranges::count(chosen, plan) == 0)
          chosen.push_back(plan);
      }
      if (generation == kGenerations) return chosen;
      const size_t before = pool.size();
      for (size_t birth = 0; birth < size; ++birth) {
        const plan::Plan& first = Parent(chosen, rng_);
        const plan::Plan& second = Parent(chosen, rng_);
        const plan::Plan child = search::Crossover(first, second, rng_);
        if (std::ranges::count(pool, child) == 0) pool.push_back(child);
      }
      if (pool.size() == before) return chosen;
    }
  }

  Training& training_;
  plan::Goal goal_;
  base::Rng rng_;
  std::span<const ListedProgram> mined_;
  std::span<const ListedProgram> priced_;
  std::span<const ListedProgram> judges_;
  std::vector<CurveRow> curve_;
  std::vector<Score> scores_;
};

}  // namespace

std::vector<Score> TrainRanking(Training& training) {
  PortfolioTrainer trainer(training);
  const size_t size = training.effort.portfolio;
  Portfolios functions;
  if (env::FindObjective(training.policy.objective).function_costs != nullptr) {
    functions = trainer.Learn({.is_by_function = true}, size, kByFunction);
  }
  const std::vector<plan::Plan>& of_functions = functions.front().plans;
  const Portfolios modules = of_functions.empty()
                                 ? trainer.Learn({}, size, kModulesAlone)
                                 : trainer.Learn({.for_functions = of_functions.front()},
                                                 (size + 1) / 2, kBeforeFunctions);
  if (modules.front().plans.empty())
    throw base::InputError("the baseline fails on the training programs");
  for (size_t i = 0; i < kScorers.size(); ++i) {
    training.Write(
        i == 0 ? training.options.output : training.work / std::format("{}.policy", kScorers.at(i)),
        models::Ranking{modules.at(i), functions.at(i)});
  }
  return trainer.scores();
}

}  // namespace passgym::training
