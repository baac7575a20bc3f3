#include "service/passes/outliner/repeats.h"

#include <algorithm>
#include <map>
#include <queue>

namespace passgym::service {
namespace {

// It bounds the time. A longer repeat becomes several functions.
constexpr size_t kLongestRepeat = 64;

class RepeatChooser {
 public:
  RepeatChooser(std::span<const OutlinerStep> steps, OutlinerCosts costs)
      : steps_(steps), costs_(costs), is_taken_(steps.size()) {}

  std::vector<Repeat> Choose() {
    Repeat empty;
    for (size_t end = 0; end < steps_.size(); ++end) empty.ends.push_back(end);
    Extend(empty);
    std::vector<Repeat> chosen;
    while (!by_saving_.empty()) {
      const auto [earlier_saving, index] = by_saving_.top();
      by_saving_.pop();
      Repeat free = FreeRuns(candidates_[index]);
      const int saving = SavingOf(free);
      if (saving <= 0) continue;
      if (saving < earlier_saving) {
        by_saving_.emplace(saving, index);
        continue;
      }
      for (const size_t end : free.ends) std::ranges::fill(Taken(end, free.length), 1);
      chosen.push_back(std::move(free));
    }
    return chosen;
  }

 private:
  using Role = OutlinerStep::Role;

  // Adds each repeat that ends in this one.
  void Extend(const Repeat& shorter) {
    std::map<unsigned, std::vector<size_t>> by_first_step;
    for (const size_t end : shorter.ends) {
      if (end < shorter.length) continue;
      const OutlinerStep& first = steps_[end - shorter.length];
      if ((shorter.length == 0 || first.role == Role::kPlain) &&
          (steps_[end].role == Role::kReturn ? first.may_be_jumped_to : first.may_be_called))
        by_first_step[first.id].push_back(end);
    }
    for (auto& [id, ends] : by_first_step) {
      if (ends.size() < 2) continue;
      const Repeat longer{shorter.length + 1, std::move(ends)};
      if (const int saving = SavingOf(FreeRuns(longer)); saving > 0) {
        by_saving_.emplace(saving, candidates_.size());
        candidates_.push_back(longer);
      }
      if (longer.length < kLongestRepeat) Extend(longer);
    }
  }

  std::span<char> Taken(size_t end, size_t length) {
    return std::span(is_taken_).subspan(end + 1 - length, length);
  }

  Repeat FreeRuns(const Repeat& repeat) {
    Repeat free{repeat.length};
    for (const size_t end : repeat.ends) {
      if ((free.ends.empty() || free.ends.back() + repeat.length <= end) &&
          std::ranges::count(Taken(end, repeat.length), 1) == 0)
        free.ends.push_back(end);
    }
    return free;
  }

  int SavingOf(const Repeat& repeat) const {
    if (repeat.ends.empty()) return 0;
    const auto run = steps_.subspan(repeat.ends.front() + 1 - repeat.length, repeat.length);
    int bytes = 0;
    for (const OutlinerStep& step : run) bytes += step.bytes;
    int unwind = 0;
    for (const size_t end : repeat.ends) unwind = std::max(unwind, steps_[end].unwind_bytes);
    const int function =
        bytes + unwind + (run.back().role == Role::kPlain ? costs_.return_instruction : 0);
    return (static_cast<int>(repeat.ends.size()) * (bytes - costs_.site)) - function;
  }

  std::span<const OutlinerStep> steps_;
  OutlinerCosts costs_;
  std::vector<char> is_taken_;
  std::vector<Repeat> candidates_;
  std::priority_queue<std::pair<int, size_t>> by_saving_;
};

}  // namespace

std::vector<Repeat> ChooseRepeats(std::span<const OutlinerStep> steps, OutlinerCosts costs) {
  return RepeatChooser(steps, costs).Choose();
}

}  // namespace passgym::service
