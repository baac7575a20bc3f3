// A manifest's [program] table.
#pragma once

#include <filesystem>

#include "base/toml_field.h"
#include "service/api/main_call.h"

namespace passgym::datasets {

service::MainCall ReadMainCall(const base::TomlField& table,
                               const std::filesystem::path& directory);

}  // namespace passgym::datasets
