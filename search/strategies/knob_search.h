// A small evolutionary search over the module's choices, and over single passes between the
// baseline's stages.
//
// Most choices do nothing for a given program, so a candidate makes several at once. Those that
// left the cost exactly as it was, or made it worse, are drawn less often from then on.
#pragma once

#include "search/strategy.h"

namespace passgym::search {

class KnobSearch final : public Strategy {
 public:
  void Search(Evaluator& evaluator, base::Rng& rng) override;
};

}  // namespace passgym::search
