// Random search: the baseline with random actions before and after it, drawn afresh each time.
// Without the baseline in them, random sequences hardly ever come near its cost.
#pragma once

#include "search/strategy.h"

namespace passgym {

class RandomSearch final : public Strategy {
 public:
  void Search(Evaluator& evaluator, Rng& rng) override;
};

}  // namespace passgym
