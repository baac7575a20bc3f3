// Policy files, checked against the objectives and observations that they name. These throw
// InputError, which names the file.
#pragma once

#include <filesystem>

#include "models/policy.h"

namespace passgym::search {

models::Policy ReadPolicy(const std::filesystem::path& path);
void WritePolicy(const std::filesystem::path& path, const models::Policy& policy);

}  // namespace passgym::search
