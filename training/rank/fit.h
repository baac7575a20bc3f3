// Fits a network to a portfolio's prices.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "plan/goal.h"
#include "training/curve.h"
#include "training/rank/examples.h"

namespace passgym::training {

struct FitOptions {
  int epochs = 1;
  uint64_t seed = 0;
  plan::Goal goal = plan::Goal::kSize;
  std::string device = "cpu";
};

// The network plays the examples, and at each try learns which plans would have improved on its
// best so far, and by how much. Gives that of the best epoch.
std::shared_ptr<const models::Scorer> FitNetwork(const PricedPortfolio& priced,
                                                 const FitOptions& options,
                                                 const std::function<void(CurveRow)>& on_epoch);

}  // namespace passgym::training
