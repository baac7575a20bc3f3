// Simulated annealing over pipeline edits. Early on it accepts worse candidates, because an
// enabling pass such as reg2mem pays off only after a later one. It cools as the budget or the time
// runs out.
#pragma once

#include "search/strategy.h"

namespace passgym {

class Annealing final : public Strategy {
 public:
  void Search(Evaluator& evaluator, Rng& rng) override;
};

}  // namespace passgym
