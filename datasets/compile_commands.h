// Reads a JSON compilation database, as CMake, Meson, Ninja and Bear write it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace passgym {

struct CompileCommand {
  std::filesystem::path directory;  // Absolute. Relative paths in the rest start from it.
  std::filesystem::path source;     // As the command spells it.
  std::string output;               // Empty if the entry does not say.
  std::string compiler;             // Past any launcher, such as ccache.
  // With response files expanded, and without the source, -c and -o.
  std::vector<std::string> flags;
  std::string problem;  // Why this entry cannot be used, if it cannot.

  std::filesystem::path SourcePath() const { return directory / source; }
};

// `path` is the file, or a directory that holds compile_commands.json. Gives one command for each
// entry, in order. Throws InputError unless it is a list of entries.
std::vector<CompileCommand> ReadCompileCommands(const std::filesystem::path& path);

}  // namespace passgym
