// A sequence of steps in `opt -passes` syntax: the unit of replay, caching and export.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace passgym {

struct Pipeline {
  // Each is a list of module passes, such as "function(sroa),globaldce".
  std::vector<std::string> steps;

  // For one run of `opt`. Every step starts with no cached analyses, there as in a session.
  std::string Text() const;
};

bool HasOnlyFunctionPasses(std::string_view step);

// Splits at white space between passes, but not after or before a comma: "a, b c" gives "a,b" and
// "c".
std::vector<std::string> SplitSteps(std::string_view text);

// The elements of a pass list: "a,b(c,d)" gives "a" and "b(c,d)".
std::vector<std::string> SplitPasses(std::string_view text);

}  // namespace passgym
