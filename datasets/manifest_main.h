// A manifest's [program] table.
#pragma once

#include <filesystem>

#include "base/toml_field.h"
#include "service/api/main_call.h"

namespace passgym {

MainCall ReadMainCall(const TomlField& table, const std::filesystem::path& directory);

}  // namespace passgym
