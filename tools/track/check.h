// Holds the functions under a label to requirements.
#pragma once

#include <vector>

#include "tools/track/requirements.h"
#include "tools/track/store.h"

namespace passgym::track {

struct Verdict {
  size_t checked = 0;  // Pairs of a requirement and a function in a build.
  report::TextTable violations{{"line", "function", "file", "build", "problem"}};
};

// What cannot be checked is a violation too, or a renamed function would pass for ever: a pattern
// that matches nothing, a missing figure, a file that did not compile.
Verdict CheckRequirements(const std::vector<Requirement>& requirements, Store& store,
                          const Label& label);

}  // namespace passgym::track
