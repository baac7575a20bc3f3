// Two ways to rank a portfolio without learning weights, for the network to be compared with.
#pragma once

#include <memory>
#include <vector>

#include "training/rank/examples.h"

namespace passgym::training {

// The greedy order on the training examples, whatever the input.
std::shared_ptr<const models::Scorer> FitFixedOrder(const PricedPortfolio& priced);

// With the number of neighbours that does best on validation.
std::shared_ptr<const models::Scorer> FitNeighbours(const PricedPortfolio& priced);

// For each training example, the places of a few with the nearest features.
std::vector<std::vector<size_t>> LookAlikes(const PricedPortfolio& priced);

}  // namespace passgym::training
