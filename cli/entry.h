// What our programs do around their commands.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

namespace passgym::cli {

// `describe` adds the options and the commands; `flags` are the words after `--`, which go to
// clang. Parses, which runs what was chosen, prints any error, and returns the exit status.
int RunCommandLine(
    int argc, char** argv,
    const std::function<void(CLI::App&, const std::vector<std::string>& flags)>& describe);

void Note(const std::string& note);

}  // namespace passgym::cli
