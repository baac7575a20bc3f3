// The cheapest trials that a strategy has seen, no two with the same state or the same cost. Most
// edits leave the cost as it is, so without that rule one pipeline's variants would fill it.
#pragma once

#include <vector>

#include "search/evaluator.h"

namespace passgym {

class Population {
 public:
  Population(const Trial& founder, size_t capacity) : members_{founder}, capacity_(capacity) {}

  // Of two that are alike, the shorter stays. A rejected trial never gets in.
  void Offer(const Trial& trial);

  // The cheapest of this many members, drawn at random.
  const Trial& Tournament(int entrants, Rng& rng) const;

  // The cheapest first. Never empty.
  const std::vector<Trial>& members() const { return members_; }

  int offers_since_gain() const { return offers_since_gain_; }

 private:
  std::vector<Trial> members_;
  size_t capacity_;
  int offers_since_gain_ = 0;
};

}  // namespace passgym
