// The names of functions and targets, and the patterns that users pick them with.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace passgym::track {

// Stands for the functions of a file that compiled nowhere, so that their names are not known.
inline constexpr std::string_view kWholeFile = "(the whole file)";

// Whether one of the shell-style patterns matches the text, or is the text.
bool MatchesAny(const std::vector<std::string>& patterns, const std::string& text);

// The same, and a C++ function also goes by its name without parameters.
bool MatchesFunction(const std::vector<std::string>& patterns, const std::string& function);

// LLVM's name for x86-64, arm64, wasm and their like. Anything else stays as it is.
std::string UsualTargetName(const std::string& typed);

}  // namespace passgym::track
