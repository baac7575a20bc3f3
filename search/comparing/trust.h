// A result file may come from anyone, and flags, plugins and LLVM's options can start programs and
// write files.
#pragma once

#include <string>

#include "search/comparing/results.h"

namespace passgym::search {

// The first plugin or flag in the results that is not known to do neither, or empty.
std::string FirstUntrusted(const Results& results);

}  // namespace passgym::search
