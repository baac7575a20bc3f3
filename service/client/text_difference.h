#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace passgym::service {

// Where a program's output first differs from the baseline's. Empty if it does not. With a
// tolerance, a number with a point or an exponent may be off by that fraction of the largest such
// number on its line.
std::string TextDifference(std::string_view got, std::string_view wanted,
                           std::optional<double> tolerance);

}  // namespace passgym::service
