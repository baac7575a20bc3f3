#pragma once

#include <string>
#include <string_view>

namespace passgym::driver {

// With `prefix` ahead of the first program of a shell command, and of each that goes by a path or
// a variable. Others, such as grep, are the host's. Throws InputError if a program might be missed.
std::string WithPrefixOnPrograms(const std::string& prefix, std::string_view command);

}  // namespace passgym::driver
