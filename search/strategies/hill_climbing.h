// Hill climbing: edit the best pipeline so far, and keep the edit if it is
// better.
#pragma once

#include "search/strategy.h"

namespace passgym {

class HillClimbing final : public Strategy {
 public:
  void Search(Evaluator& evaluator, Rng& rng) override;
};

}  // namespace passgym
