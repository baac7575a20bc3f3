// The order in which threads take a batch of chores that are each tied to a service process.
//
// A process does one chore at a time, so the one with the most work left is the likeliest to finish
// last. A free thread takes that process's longest chore, which leaves short ones to even out the
// end.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "base/process.h"

namespace passgym::service {

struct Chore {
  size_t service = 0;
  base::Seconds expected{};
};

class Agenda {
 public:
  explicit Agenda(std::span<const Chore> chores);

  // The index of a chore, whose service is then busy until Finish. Empty if all that are left wait
  // for busy services.
  std::optional<size_t> Take();
  void Finish(size_t chore);

  size_t left() const { return left_; }  // That have not been taken.

 private:
  struct Queue {
    size_t next = 0;  // Its chores are those from here to `end` in `order_`.
    size_t end = 0;
    base::Seconds expected{};
    bool is_busy = false;
  };

  std::vector<Chore> chores_;
  std::vector<size_t> order_;
  std::vector<Queue> queues_;  // By service.
  size_t left_;
};

}  // namespace passgym::service
