// The default for size: a hill climber for every function at once, since one compile prices them
// all. Each round tries a few variants of a base pipeline. A variant changes either an option or a
// module pass, or else something for each function: a pass left out or put in anywhere in the
// expanded baseline, an attribute, whether it is inlined. The changes that paid make the next base.
#pragma once

#include "search/strategy.h"

namespace passgym {

class PerFunctionSearch final : public Strategy {
 public:
  void Search(Evaluator& evaluator, Rng& rng) override;
};

}  // namespace passgym
