// Shares out compile time among the candidates of a timed search. Heavy unrolling can make one take
// a hundred times as long as the baseline, and a search would inherit that from its leader.
#pragma once

#include <algorithm>

#include "base/process.h"

namespace passgym::search {

class CompilePace {
 public:
  // `baseline` is how long the baseline took to compile. A candidate may hold this many `copies`.
  CompilePace(base::Seconds baseline, size_t copies)
      : share_(std::max<base::Seconds>({kSmallestShare, 2 * baseline, copies * baseline})) {}

  // For the next candidate: its own share, and a part of what earlier ones left of theirs.
  base::Seconds Allowance() const { return share_ + saved_ / 8; }
  void Spend(base::Seconds time) { saved_ = std::max(saved_ + share_ - time, base::Seconds(0)); }

 private:
  static constexpr base::Seconds kSmallestShare{0.25};

  base::Seconds share_;
  base::Seconds saved_ = 20 * share_;
};

}  // namespace passgym::search
