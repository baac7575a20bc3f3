// A policy file that holds a predictor. The plugin reads it, and so it needs no Protocol Buffers.
// docs/policies.md has the format. These throw InputError.
#pragma once

#include <string>
#include <string_view>

#include "models/policy.h"

namespace passgym::models {

inline constexpr size_t kMaxPolicyBytes = size_t{256} << 20;

bool IsPredictorFile(std::string_view bytes);
Policy ParsePredictorFile(std::string_view bytes);
std::string PredictorFileOf(const Policy& policy);

}  // namespace passgym::models
