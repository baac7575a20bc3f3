// Draws moves that are judged by the whole cost: the opening, the steps between its stages, and the
// module's other choices.
#pragma once

#include <vector>

#include "search/evaluator.h"
#include "search/move.h"

namespace passgym::search {

class ModuleMoves {
 public:
  ModuleMoves(const env::Space& space, base::Rng& rng);

  // What was drawn lately is less likely. It is empty if there is nothing to choose.
  Move Draw(const plan::Plan& base);

  // Puts up to `most` passes in slots between stages.
  Move NewSteps(int most, base::Rng& rng) const;

  // The choices that are made or not, with no slot to pick, and their weights. Those that tie
  // functions together are not among them.
  const plan::Choices& switches() const { return switches_; }
  const std::vector<double>& weights() const { return weights_; }

  // The passes that NewSteps draws from.
  const plan::Choices& steps() const { return steps_; }

 private:
  Move EditSteps(const plan::Plan& base);

  const env::Space& space_;
  base::Rng& rng_;
  plan::Choices steps_;
  std::vector<double> step_weights_;
  plan::Choices switches_;
  std::vector<double> weights_;
  std::vector<double> chances_;  // Of each switch, and last of editing steps.
  size_t first_moves_made_ = 0;
};

}  // namespace passgym::search
