// Shares out compile time among the candidates of a timed search. Heavy unrolling can make one take
// a hundred times as long as the baseline, and a search would inherit that from its leader.
#pragma once

#include <algorithm>

#include "base/process.h"

namespace passgym {

class CompilePace {
 public:
  // `baseline` is how long the baseline took to compile. A candidate may hold this many `copies`.
  CompilePace(Seconds baseline, size_t copies)
      : share_(std::max<Seconds>({kSmallestShare, 2 * baseline, copies * baseline})) {}

  // For the next candidate: its own share, and a part of what earlier ones left of theirs.
  Seconds Allowance() const { return share_ + saved_ / 8; }
  void Spend(Seconds time) { saved_ = std::max(saved_ + share_ - time, Seconds(0)); }

 private:
  static constexpr Seconds kSmallestShare{0.25};

  Seconds share_;
  Seconds saved_ = 20 * share_;
};

}  // namespace passgym
