// A manifest's flags, with the relative paths in them made to start from `directory`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "records/toml_field.h"

namespace passgym {

// A flag, and its value if that is a word of its own.
using Option = std::vector<std::string>;

std::vector<Option> OptionsIn(const std::vector<std::string>& flags);
Option RebaseOption(const Option& option, const std::filesystem::path& directory);

std::vector<std::string> ReadCompileFlags(const TomlField& list,
                                          const std::filesystem::path& directory);

// These may also name files outright, such as libfoo.a.
std::vector<std::string> ReadLinkFlags(const TomlField& list,
                                       const std::filesystem::path& directory);

}  // namespace passgym
