// A portfolio's prices on modules or functions, and what can be told from them without compiling.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/attempts.h"
#include "models/network.h"
#include "models/policy.h"
#include "search/feature_extractor.h"

namespace passgym::training {

struct Example {
  models::Features features;
  double weight = 1;
  std::vector<double> gains;  // Of each plan.
};

struct Game {
  int tries = 1;
  // A module falls back to the baseline. A function has no such fallback, and learns only how its
  // later tries compare with its first.
  bool is_by_function = false;
};

// Neither list is empty.
struct PricedPortfolio {
  std::vector<Example> training;
  std::vector<Example> validation;
  Game game;
};

models::Normalisation NormalisationOf(std::span<const Example> examples);

// The tries on one example, as FollowPolicy would see them.
class Playthrough {
 public:
  Playthrough(const Example& example, const Game& game);

  void Try(size_t plan);

  const models::Attempts& attempts() const { return attempts_; }
  std::optional<double> best() const { return best_; }  // Absent before the first try.

 private:
  const Example& example_;
  bool is_by_function_;
  models::Attempts attempts_;
  double reference_ = 0;
  std::optional<double> best_;
};

// For each number of tries from 1, the weighted mean of the best gain.
std::vector<double> GainsByTry(const models::Scorer& scorer, std::span<const Example> examples,
                               const Game& game);

// Their mean, to choose among scorers by.
double MeritOf(const models::Scorer& scorer, std::span<const Example> examples, const Game& game);

// Up to `count` plans, each the one that adds most to those before it. It ends where none adds
// anything. The examples are not empty.
std::vector<size_t> GreedyOrder(std::span<const Example> examples, size_t count, const Game& game);

}  // namespace passgym::training
