// The cheapest plans that a strategy has seen, no two with the same cost. Most edits leave the cost
// as it is, so without that rule one plan's variants would fill it.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "search/evaluator.h"

namespace passgym::search {

class Population {
 public:
  Population(Evaluation founder, int capacity)
      : members_{std::move(founder)}, capacity_(std::max(capacity, 1)) {}

  // Of two that cost the same, the smaller plan stays. A rejected one never gets in.
  void Offer(const Evaluation& evaluation);

  // The cheapest of this many members, drawn at random.
  const Evaluation& Tournament(int entrants, base::Rng& rng) const;

  // The cheapest first. Never empty.
  const std::vector<Evaluation>& members() const { return members_; }

 private:
  std::vector<Evaluation> members_;
  size_t capacity_;
};

}  // namespace passgym::search
