// Policy files. Both functions throw InputError, which names the file and the cause.
#pragma once

#include <filesystem>
#include <string>

#include "env/policy.h"

namespace passgym {

inline constexpr size_t kMaxPolicyBytes = size_t{256} << 20;

Policy ReadPolicy(const std::filesystem::path& path);

// Atomically, and only a policy that ReadPolicy would accept.
void WritePolicy(const std::filesystem::path& path, const Policy& policy);

}  // namespace passgym
