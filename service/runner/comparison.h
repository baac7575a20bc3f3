// Whether a call left what the baseline's did.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "service/runner/call_data.h"

namespace passgym {

// A copy of a call's results.
class Expectation {
 public:
  explicit Expectation(const CallData& data);

  // The largest finite magnitude in each result.
  std::vector<double> Magnitudes() const;

  // Empty if there is none. Without a tolerance, results must be equal bit for bit. With one, a
  // float may be off by that fraction of its result's magnitude, here or in `magnitudes`.
  std::string FirstDifference(const CallData& data, std::optional<double> tolerance = {},
                              std::span<const double> magnitudes = {}) const;

 private:
  struct Kept {
    ScalarType type;
    std::string bytes;
  };

  std::vector<Kept> results_;
};

}  // namespace passgym
