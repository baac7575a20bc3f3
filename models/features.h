// The input of a ranking policy.
#pragma once

#include <vector>

#include "models/feature_names.h"

namespace passgym::models {

// Goes up when the meaning of a policy's input changes: these features, the history in attempts.h,
// or an observation.
inline constexpr int kFeatureVersion = 1;

using Features = std::vector<float>;

// For a module and a function alike: two sets of counts, and seven numbers about a kernel's cases.
inline constexpr size_t kFeatureCount = 2 * (kFeatureNames.size() + kAutophaseNames.size()) + 7;

}  // namespace passgym::models
