#include "service/cycles/trip_count.h"

#include <set>

namespace passgym::cycles {
namespace {

constexpr size_t kFirstTrials = 3;  // Enough to tell a constant stride from a growing one.
constexpr size_t kMaxTrials = 128;  // Enough for a counter that doubles or halves.

std::optional<llvm::APInt> StrideOf(const std::vector<Constants>& states, size_t phi) {
  std::optional<llvm::APInt> stride;
  for (size_t i = 1; i < states.size(); ++i) {
    const auto* before = llvm::dyn_cast_or_null<llvm::ConstantInt>(states[i - 1][phi]);
    const auto* after = llvm::dyn_cast_or_null<llvm::ConstantInt>(states[i][phi]);
    if (before == nullptr || after == nullptr) return std::nullopt;
    llvm::APInt step = after->getValue() - before->getValue();
    if (stride && *stride != step) return std::nullopt;
    stride = std::move(step);
  }
  return stride;
}

// The iterations in which a gap closes, if it goes on as it did between two in a row.
std::set<uint64_t> Meetings(const Trial& before, const Trial& after, uint64_t iteration_after) {
  std::set<uint64_t> meetings;
  for (size_t i = 0; i < after.gaps.size(); ++i) {
    if (!before.gaps[i] || !after.gaps[i]) continue;
    const auto gap = static_cast<double>(*after.gaps[i]);
    const double closing = static_cast<double>(*before.gaps[i]) - gap;
    if (closing == 0 || gap / closing < 0 || gap / closing > kMaxTrips) continue;
    const uint64_t meeting = iteration_after + static_cast<uint64_t>(gap / closing);
    // The test may be strict, or its result may be kept for the next iteration.
    meetings.insert({meeting, meeting + 1, meeting + 2});
  }
  return meetings;
}

}  // namespace

TripCount::TripCount(const Constants& start, llvm::function_ref<Trial(const Constants&)> run)
    : tried_{start}, strides_(start.size()) {
  Trial before;
  while (tried_.size() <= kMaxTrials) {
    const uint64_t iteration = tried_.size() - 1;
    Trial trial = run(tried_.back());
    if (trial.repeats == 0) {
      last_ = iteration;
      return;
    }
    repeats_ = trial.repeats;
    tried_.push_back(trial.next);
    if (iteration + 1 == kFirstTrials) {
      bool is_regular = true;
      for (size_t phi = 0; phi < start.size(); ++phi) {
        strides_[phi] = StrideOf(tried_, phi);
        is_regular = is_regular && (strides_[phi] || trial.next[phi] == nullptr);
      }
      for (const uint64_t meeting : Meetings(before, trial, iteration)) {
        if (meeting > iteration && run(At(meeting)).repeats == 0) {
          last_ = meeting;
          return;
        }
      }
      if (is_regular && repeats_ < 1) return;
    }
    before = std::move(trial);
  }
}

Constants TripCount::At(uint64_t iteration) const {
  if (iteration < tried_.size()) return tried_[iteration];
  Constants state(strides_.size());
  for (size_t phi = 0; phi < state.size(); ++phi) {
    if (!strides_[phi]) continue;
    const auto* start = llvm::cast<llvm::ConstantInt>(tried_.front()[phi]);
    state[phi] =
        llvm::ConstantInt::get(start->getType(), start->getValue() + *strides_[phi] * iteration);
  }
  return state;
}

}  // namespace passgym::cycles
