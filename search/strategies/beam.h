// Beam search. At each level, every pipeline in the beam is extended in a few ways by a short run
// of actions, at times with other stages of the baseline, and the cheapest with different states
// and costs go on. The extensions are a random sample, since all of them would spend a budget of
// 200 on the first level. A beam that has stopped gaining starts again from the baseline, twice as
// wide.
#pragma once

#include "search/strategy.h"

namespace passgym {

class Beam final : public Strategy {
 public:
  void Search(Evaluator& evaluator, Rng& rng) override;
};

}  // namespace passgym
