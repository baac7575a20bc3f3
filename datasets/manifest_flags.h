// A manifest's flags, with the relative paths in them made to start from `directory`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/toml_field.h"

namespace passgym::datasets {

std::vector<std::string> ReadCompileFlags(const base::TomlField& list,
                                          const std::filesystem::path& directory);

// These may also name files outright, such as libfoo.a.
std::vector<std::string> ReadLinkFlags(const base::TomlField& list,
                                       const std::filesystem::path& directory);

}  // namespace passgym::datasets
