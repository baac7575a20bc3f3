// Whether two calls left the same behind.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "service/runner/call_data.h"

namespace passgym::service {

// A copy of a call's results.
class KernelResults {
 public:
  explicit KernelResults(const CallData& data);

  // The largest finite magnitude in each.
  std::vector<double> Magnitudes() const;

  // Empty if there is none. Without a tolerance, results
  // must be equal bit for bit. With one, a float may be off by that fraction of the magnitude of
  // the baseline's result, or of its entry in `magnitudes`.
  std::string FirstDifference(const CallData& baseline, std::optional<double> tolerance = {},
                              std::span<const double> magnitudes = {}) const;

 private:
  struct Kept {
    ScalarType type;
    std::string bytes;
  };

  std::vector<Kept> results_;
};

}  // namespace passgym::service
