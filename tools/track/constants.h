// Finds which arguments must be constants, and valid values for them, by asking clang to compile
// calls. So it does not matter whether an attribute, a builtin or inline assembly demands them.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/track/wrappers.h"

namespace passgym::track {

// Gives each wrapper that does not compile the fewest constants with which it does, if there are
// any. The `preferred` values are tried first.
void FindConstants(const WrapperBench& clang, const std::vector<int64_t>& preferred,
                   std::vector<Wrapper>& wrappers);

// Gives the wrappers the constants that are `wanted` for their functions, where those compile.
void AdoptConstants(const WrapperBench& clang, const std::map<std::string, Constants>& wanted,
                    std::vector<Wrapper>& wrappers);

}  // namespace passgym::track
