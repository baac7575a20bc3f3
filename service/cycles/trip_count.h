// How often a loop goes round, found by trying a few of its iterations. This asks nothing of the
// loop's form, so a pass cannot hide a count by disturbing it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "service/cycles/known_values.h"

namespace passgym::cycles {

// More than this comes from comparing made-up addresses, or from a counter that wraps.
inline constexpr uint64_t kMaxTrips = uint64_t{1} << 31;

// What one iteration does with given values of the header's phis.
struct Trial {
  double repeats = 0;  // The probability of another iteration.
  Constants next;
  std::vector<std::optional<int64_t>> gaps;  // Between the two sides of each exit test.
};

class TripCount {
 public:
  TripCount(const Constants& start, llvm::function_ref<Trial(const Constants&)> run);

  // The iteration, counted from 0, that is sure to leave.
  std::optional<uint64_t> last() const { return last_; }
  // The probability that an earlier iteration goes on. Under 1 if data may end the loop.
  double repeats() const { return repeats_; }
  // The header's phis in an iteration.
  Constants At(uint64_t iteration) const;

 private:
  std::vector<Constants> tried_;
  std::vector<std::optional<llvm::APInt>> strides_;
  std::optional<uint64_t> last_;
  double repeats_ = 1;
};

}  // namespace passgym::cycles
