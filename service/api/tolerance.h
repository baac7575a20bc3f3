// How far a candidate may stray from the baseline: in its results once the user allows it, and in
// its time before it counts as hung.
#pragma once

#include <cmath>

#include "base/process.h"

namespace passgym::service {

inline constexpr double kDefaultTolerance = 1e-4;

inline bool IsClose(double value, double wanted, double allowed) {
  return value == wanted || std::abs(value - wanted) <= allowed ||
         (std::isnan(value) && std::isnan(wanted));
}

// Unoptimised code can be a hundred times slower than vectorised code, and still be right.
inline base::Seconds PatienceFor(base::Seconds baseline) {
  return base::Seconds(0.25) + 200 * baseline;
}

}  // namespace passgym::service
