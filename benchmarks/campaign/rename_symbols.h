// Renames the symbols of little-endian ELF objects, so that many builds of one program can be
// linked into one executable. Code, data and relocations stay as they are.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace passgym::campaign {

// Global and weak ones, and the names of section groups.
std::set<std::string> DefinedSymbols(const std::string& object);

// Whether any of its code runs before or after `main`.
bool HasConstructors(const std::string& object);

// Each of `names`, and the linker's `__real_` name for it, gets the suffix.
std::string WithSuffix(std::string object, const std::set<std::string>& names,
                       std::string_view suffix);

}  // namespace passgym::campaign
