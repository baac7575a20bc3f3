// Times of a candidate beside those of the baseline, and what can be concluded from them.
#pragma once

#include <cstddef>
#include <vector>

namespace passgym::service {

// Identical code runs at different speeds at each of these offsets in a 64-byte line.
inline constexpr int kPlacements = 4;
inline constexpr int kPlacementStep = 16;

// How closely one round looks: the search can afford less than the report.
enum class Effort { kQuick, kThorough };

// Seconds for one run or call.
struct Pair {
  double baseline = 0;
  double candidate = 0;
};

// Of positive numbers. That of two is their geometric mean.
double Median(std::vector<double> values);

double GeometricMean(const std::vector<double>& values);

// The median baseline, with the candidate at the median of the ratios.
Pair MedianOf(const std::vector<Pair>& pairs);

Pair GeometricMeanOf(const std::vector<Pair>& pairs);

// For each case, the geometric mean over all placements. Rounds are independent of each other: each
// has its own processes and addresses.
using Round = std::vector<Pair>;

struct Speedup {
  Pair seconds;
  // The 95% confidence interval of value(). After one round it is unbounded.
  double low = 0;
  double high = 0;

  double value() const { return seconds.baseline / seconds.candidate; }
};

struct Timing {
  std::vector<Round> rounds;  // At least one, for the methods.

  Speedup Overall() const;  // The geometric mean over cases.
  Speedup OfCase(size_t index) const;
};

}  // namespace passgym::service
