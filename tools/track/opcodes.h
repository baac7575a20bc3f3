// The names that users give instructions by.
#pragma once

#include <optional>
#include <string>

#include "tools/track/store.h"

namespace passgym::track {

// The first name in the listing that the pattern matches. x86's synonyms, such as jz for je, count.
std::optional<std::string> FindOpcode(const Listing& listing, const std::string& pattern);

// False if clang's assembler for the architecture is sure that there is no such instruction.
bool MayBeOpcode(const std::string& pattern, const std::string& architecture);

}  // namespace passgym::track
