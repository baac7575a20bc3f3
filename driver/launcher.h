// Stands in for clang in a build. Clang's driver reads the command line, and clang itself runs the
// pipeline, through our plugin.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/settings.h"

namespace passgym::driver {

struct LaunchOptions {
  std::string name;  // For messages.
  bool is_cxx = false;
  // For clang. The first may be the compiler itself, as a CMake launcher is called.
  std::vector<std::string> args;
  CompileSettings settings;           // They override the file's.
  std::optional<std::string> config;  // A file, or "none". Without it one is looked for.
  bool is_strict = false;             // Whether a fallback is an error.
  std::optional<std::string> log;     // A file that gets a line for each source.
};

// Returns clang's exit status, or becomes clang. Whatever goes wrong with a pipeline is a warning,
// and the call is made again as it came, unless it is strict. Throws Error for a bad configuration
// or a missing compiler.
int LaunchCompiler(const LaunchOptions& options);

}  // namespace passgym::driver
