// Runs the user's shell commands. One ends with its shell, and takes all that it started with it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/process.h"

namespace passgym::driver {

// `out` and `err` have only the end of each.
struct CommandResult : base::RunResult {
  std::string out_digest;  // Of all of it.

  // What a failed command did, with the end of its output.
  std::string FailureText(std::string_view what) const;
};

struct Shell {
  static constexpr size_t kDefaultTailBytes = 2000;

  std::filesystem::path directory;
  std::vector<std::string> environment;  // NAME=VALUE, over our own.
  base::Heartbeat heartbeat;
  int held_fd = -1;  // Stays open until a command has ended, even if we are killed first.
  size_t tail_bytes = kDefaultTailBytes;

  Shell With(const std::vector<std::string>& more_environment) const;
  CommandResult Run(const std::string& command, base::Seconds timeout = base::Seconds::max()) const;
};

}  // namespace passgym::driver
