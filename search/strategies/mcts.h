// Monte Carlo tree search over the prefixes of pipelines: UCT with progressive widening. Costs do
// not vary from visit to visit, so a node is worth the best pipeline through it, not the mean.
//
// A playout mutates the rest of that pipeline, which at first is the baseline: random endings
// hardly ever come near its cost. The steps that did something join the tree, unless their end
// state is there already.
#pragma once

#include "search/strategy.h"

namespace passgym {

class Mcts final : public Strategy {
 public:
  void Search(Evaluator& evaluator, Rng& rng) override;
};

}  // namespace passgym
