#include "search/population.h"

#include <algorithm>

namespace passgym::search {

void Population::Offer(const Evaluation& evaluation) {
  if (evaluation.failed()) return;
  const auto place = std::ranges::lower_bound(members_, evaluation.cost, {}, &Evaluation::cost);
  if (place == members_.end() || place->cost != evaluation.cost) {
    members_.insert(place, evaluation);
  } else if (evaluation.plan.Size() < place->plan.Size()) {
    *place = evaluation;
  }
  if (members_.size() > capacity_) members_.pop_back();
}

const Evaluation& Population::Tournament(int entrants, base::Rng& rng) const {
  size_t rank = members_.size() - 1;
  for (; entrants > 0; --entrants) rank = std::min<size_t>(rank, rng.Below(members_.size()));
  return members_[rank];
}

}  // namespace passgym::search
