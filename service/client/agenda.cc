#include "service/client/agenda.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace passgym::service {

Agenda::Agenda(std::span<const Chore> chores)
    : chores_(chores.begin(), chores.end()), order_(chores.size()), left_(chores.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](size_t i) {
    return std::tuple(chores[i].service, -chores[i].expected.count(), i);
  });
  for (size_t place = 0; place < order_.size(); ++place) {
    const Chore& chore = chores[order_[place]];
    queues_.resize(chore.service + 1, {.next = place, .end = place});
    ++queues_.back().end;
    queues_.back().expected += chore.expected;
  }
}

std::optional<size_t> Agenda::Take() {
  Queue* fullest = nullptr;
  for (Queue& queue : queues_) {
    if (queue.is_busy || queue.next == queue.end) continue;
    if (fullest == nullptr || queue.expected > fullest->expected) fullest = &queue;
  }
  if (fullest == nullptr) return std::nullopt;
  const size_t chore = order_[fullest->next++];
  fullest->expected -= chores_[chore].expected;
  fullest->is_busy = true;
  --left_;
  return chore;
}

void Agenda::Finish(size_t chore) { queues_[chores_[chore].service].is_busy = false; }

}  // namespace passgym::service
