// Turns a file's settings into the flags that have clang carry them out, in its own process.
#pragma once

#include <string>
#include <vector>

#include "driver/compile.h"
#include "driver/settings.h"

namespace passgym::driver {

struct CompileFlags {
  std::vector<std::string> driver_flags;
  std::vector<std::string> job_flags;  // For the compiler proper, or for the linker.
  std::vector<std::string> warnings;
  std::string program;  // In place of the job's own, if not empty.

  bool IsEmpty() const { return driver_flags.empty() && job_flags.empty(); }
  bool IsSameAs(const CompileFlags& other) const {
    return driver_flags == other.driver_flags && job_flags == other.job_flags;
  }
};

// Whether the command itself asks for a file to be left unoptimised.
bool IsForDebugging(const ClangJob& job);

// Whether it asks for debug information and no level, as CMake's Debug does.
bool LooksLikeDebugBuild(const ClangJob& job);

// Throws Error if the settings cannot be carried out.
CompileFlags FlagsFor(const Compile& compile, const FileSettings& file);

}  // namespace passgym::driver
