// Greedy selection of ingredients. Each try is costly, since it takes every member or a whole
// build.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "driver/project/figures.h"
#include "driver/project/mix.h"

namespace passgym {

struct MixSearch {
  // The challenger's cost over the holder's. Infinite if it fails.
  std::function<double(const Mix& challenger, const Mix& holder)> compare;
  int budget = 0;
  double margin = 0;  // A smaller difference is taken for none.
  std::function<void(double done)> on_progress = [](double) {};

  // Tries the seeds for up to a third of the budget, and then adds one ingredient after another,
  // the most promising first.
  Mix Improve(const Pantry& pantry, Mix best, std::span<const Mix> seeds) const;

  // Drops what makes no difference, and tells what the rest are worth, the most first. It takes a
  // try for each ingredient, beyond the budget.
  std::vector<Effect> Prune(const Pantry& pantry, Mix& best) const;
};

}  // namespace passgym
