// Three ways to rank a portfolio, each fitted to its prices on training examples. Validation
// examples choose among their settings. Neither list is empty.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "models/training/curve.h"
#include "models/training/rank/examples.h"
#include "service/api/goal.h"

namespace passgym {

struct PricedPortfolio {
  std::vector<Example> training;
  std::vector<Example> validation;
  Game game;
};

struct FitOptions {
  int epochs = 1;
  uint64_t seed = 0;
  Goal goal = Goal::kSize;
  std::string device = "cpu";
};

// The network plays the examples, and at each try learns which recipes would have improved on its
// best so far, and by how much. Gives that of the best epoch.
std::shared_ptr<const Scorer> FitNetwork(const PricedPortfolio& priced, const FitOptions& options,
                                         const std::function<void(CurveRow)>& on_epoch);

// The greedy order on the training examples, whatever the input.
std::shared_ptr<const Scorer> FitFixedOrder(const PricedPortfolio& priced);

std::shared_ptr<const Scorer> FitNeighbours(const PricedPortfolio& priced);

}  // namespace passgym
