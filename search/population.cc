#include "search/population.h"

#include <algorithm>

namespace passgym {

void Population::Offer(const Trial& trial) {
  ++offers_since_gain_;
  if (trial.cost == kRejected) return;
  const auto twin = std::ranges::find_if(members_, [&](const Trial& member) {
    return member.cost == trial.cost || member.state == trial.state;
  });
  if (twin != members_.end()) {
    if (twin->effective.size() <= trial.effective.size()) return;
    members_.erase(twin);
  } else if (trial.cost < members_.front().cost) {
    offers_since_gain_ = 0;
  }
  members_.insert(std::ranges::upper_bound(members_, trial.cost, {}, &Trial::cost), trial);
  if (members_.size() > capacity_) members_.pop_back();
}

const Trial& Population::Tournament(int entrants, Rng& rng) const {
  size_t rank = members_.size() - 1;
  for (; entrants > 0; --entrants) rank = std::min<size_t>(rank, rng.Below(members_.size()));
  return members_[rank];
}

}  // namespace passgym
