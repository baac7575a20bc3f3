// Reads a JSON compilation database, as CMake, Meson, Ninja and Bear write it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace passgym::datasets {

struct CompileCommand {
  std::filesystem::path directory;  // Absolute. Relative paths in the rest start from it.
  std::filesystem::path source;     // As the command spells it.
  std::string output;               // Empty if the entry does not say.
  std::string compiler;             // Past any launcher, such as ccache.
  // With response files expanded, and without the source, -c and -o.
  std::vector<std::string> flags;
  std::string problem;  // Why this entry cannot be used, if it cannot.

  // `words` are the whole command, and `source` is one of its inputs. Its mistakes become
  // `problem`.
  static CompileCommand Of(const std::filesystem::path& directory,
                           const std::filesystem::path& source,
                           const std::vector<std::string>& words);

  std::filesystem::path SourcePath() const { return directory / source; }
  std::filesystem::path OutputPath() const {
    return directory / (output.empty() ? source.stem().string() + ".o" : output);
  }
};

// `path` is the file, or a directory that holds compile_commands.json. Gives one command for each
// entry, in order. Throws InputError unless it is a list of entries.
std::vector<CompileCommand> ReadCompileCommands(const std::filesystem::path& path);

// Where a command reads a header that another of them precompiles, has it read the header's text.
void ReadHeadersAsText(std::vector<CompileCommand>& commands);

}  // namespace passgym::datasets
