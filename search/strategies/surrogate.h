// Model-based search, for objectives that are costly to measure. For each candidate that it pays
// for, it ranks many mutations of a leading pipeline with a Bayesian linear model of log cost
// (search/cost_model.h), and takes the one with the lowest confidence bound. When the leaders have
// stopped gaining it starts again from the baseline, and keeps the model.
#pragma once

#include "search/strategy.h"

namespace passgym {

class Surrogate final : public Strategy {
 public:
  struct Options {
    int proposals = 64;  // Ranked for each one that is priced. With 1 the model has no say.
  };

  Surrogate() = default;
  explicit Surrogate(Options options) : options_(options) {}
  void Search(Evaluator& evaluator, Rng& rng) override;

 private:
  Options options_;
};

}  // namespace passgym
