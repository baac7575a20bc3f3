// The bytes of a policy file. docs/policies.md has the format. These throw InputError.
#pragma once

#include <cstddef>
#include <string>

#include "models/policy.h"

namespace passgym::models {

inline constexpr size_t kMaxPolicyBytes = size_t{256} << 20;

Policy ParsePolicyFile(const std::string& bytes);
std::string PolicyFileOf(const Policy& policy);

}  // namespace passgym::models
