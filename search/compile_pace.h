// Shares out compile time among the candidates of a timed search. Heavy unrolling can make one take
// a hundred times as long as the baseline, and a search would inherit that from its leader.
#pragma once

#include <algorithm>

#include "service/support/process.h"

namespace passgym {

class CompilePace {
 public:
  // `baseline` is how long the baseline would take to compile, with all its versions.
  explicit CompilePace(Seconds baseline) : share_(std::max(kSmallestShare, 2 * baseline)) {}

  // For the next candidate: its own share, and a part of what earlier ones left of theirs.
  Seconds Allowance() const { return share_ + saved_ / 8; }
  void Spend(Seconds time) { saved_ = std::max(saved_ + share_ - time, Seconds(0)); }

 private:
  static constexpr Seconds kSmallestShare{0.25};

  Seconds share_;
  Seconds saved_ = 30 * share_;
};

}  // namespace passgym
