// Puts the launcher in a Makefile's CC and CXX, with the meaning that they had.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "driver/project/command.h"

namespace passgym::driver {

struct MakeCompilers {
  std::vector<std::string> environment;  // NAME=VALUE, for the user's commands.
  std::vector<std::string> notes;
};

// Learns the compilers by running `build`, as a dry run if it is Make alone. It writes in
// `scratch`. Throws InputError if the launcher can stand for none of them.
MakeCompilers FindMakeCompilers(const Shell& shell, const std::string& build,
                                const std::filesystem::path& scratch);

}  // namespace passgym::driver
