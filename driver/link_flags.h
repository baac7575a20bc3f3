// Turns a link's settings into the arguments that have ld.lld carry them out.
#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "driver/compile_flags.h"

namespace passgym::driver {

// The -O flag that counts in a command for clang. Empty if there is none.
std::string LevelIn(const std::vector<std::string>& command);

inline bool IsForDebugging(const std::string& level) { return level == "-O0" || level == "-Og"; }

// `command` has its response files expanded. The arguments name a file in `scratch`. Throws Error
// if the settings cannot be carried out.
CompileFlags FlagsForLink(const std::vector<std::string>& command, const ClangJob& job,
                          const CompileSettings& settings, const base::TempDir& scratch);

}  // namespace passgym::driver
