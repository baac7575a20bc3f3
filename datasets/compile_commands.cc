#include "datasets/compile_commands.h"

#include <algorithm>
#include <format>
#include <map>

#include <nlohmann/json.hpp>

#include "base/process.h"
#include "base/text.h"
#include "datasets/clang_options.h"
#include "service/api/program.h"

namespace passgym::datasets {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr size_t kMaxDatabaseBytes = size_t{512} << 20;

std::string TextOf(const nlohmann::json& entry, const std::string& key) {
  if (!entry.contains(key) || !entry[key].is_string()) {
    throw base::InputError(std::format("it has no string \"{}\"", key));
  }
  return entry[key];
}

Words WordsOf(const nlohmann::json& entry) {
  if (!entry.contains("arguments")) return base::ShellWords(TextOf(entry, "command"));
  const nlohmann::json& words = entry["arguments"];
  if (!words.is_array() || !std::ranges::all_of(words, &nlohmann::json::is_string)) {
    throw base::InputError("its \"arguments\" are not a list of strings");
  }
  return words.get<Words>();
}

void ReadWords(const Words& given, CompileCommand& command) {
  const Words words = ExpandResponseFiles(given, command.directory);
  const auto compiler = std::ranges::find_if_not(words, IsCompilerCache);
  if (compiler == words.end()) throw base::InputError("its command is empty");
  // Ours may stand for the compiler, or ahead of it.
  if (IsOurLauncher(*compiler) && compiler + 1 != words.end() &&
      !service::LanguageOf(compiler[1]) && base::FindExecutable(compiler[1])) {
    return ReadWords({compiler + 1, words.end()}, command);
  }
  command.compiler = *compiler;

  const fs::path source = command.SourcePath();
  for (const Option& option : OptionsIn({compiler + 1, words.end()})) {
    const std::string& word = option[0];
    std::error_code absent;
    if (fs::equivalent(command.directory / word, source, absent)) {
      command.source = word;
    } else if (word.starts_with("-o") && !word.starts_with("-obj")) {
      command.output = option.size() > 1 ? option[1] : word.substr(2);
    } else if (word.starts_with('-') && word != "-c" && word != "--") {
      base::Append(command.flags, option);  // Anything else is another input of the same command.
    }
  }
}

CompileCommand ReadEntry(const nlohmann::json& entry, const fs::path& home) {
  CompileCommand command;
  try {
    command.source = TextOf(entry, "file");
    command = CompileCommand::Of(home / TextOf(entry, "directory"), command.source, WordsOf(entry));
    if (command.output.empty() && entry.contains("output"))
      command.output = TextOf(entry, "output");
  } catch (const base::InputError& error) {
    command.problem = error.what();
  }
  return command;
}

}  // namespace

CompileCommand CompileCommand::Of(const fs::path& directory, const fs::path& source,
                                  const Words& words) {
  CompileCommand command{.directory = directory, .source = source};
  try {
    ReadWords(words, command);
  } catch (const base::InputError& error) {
    command.problem = error.what();
  }
  return command;
}

void ReadHeadersAsText(std::vector<CompileCommand>& commands) {
  std::map<fs::path, fs::path> headers;  // By the precompiled file, without its extension.
  for (const CompileCommand& command : commands) {
    fs::path output = (command.directory / command.output).lexically_normal();
    if (output.extension() == ".gch" || output.extension() == ".pch")
      headers[output.replace_extension()] = command.SourcePath();
  }
  if (headers.empty()) return;
  for (CompileCommand& command : commands) {
    std::vector<fs::path> searched = {command.directory};
    std::vector<Option> options = OptionsIn(std::exchange(command.flags, {}));
    for (const Option& option : options) {
      if (option[0].starts_with("-I"))
        searched.push_back(
            command.directory /
            (option[0].substr(2) + base::Join({option.begin() + 1, option.end()}, "")));
    }
    for (Option& option : options) {
      if (option[0] == "-include" || option[0] == "-include-pch") {
        fs::path name = option[1];
        if (option[0] == "-include-pch") name.replace_extension();
        for (const fs::path& directory : searched) {
          const auto header = headers.find((directory / name).lexically_normal());
          // Beside its own precompiled file, clang would take that.
          if (header != headers.end()) option = {"-Xclang", "-include", "-Xclang", header->second};
        }
      }
      base::Append(command.flags, option);
    }
  }
}

std::vector<CompileCommand> ReadCompileCommands(const fs::path& path) {
  const fs::path file = fs::is_directory(path) ? path / "compile_commands.json" : path;
  nlohmann::json entries;
  try {
    entries = nlohmann::json::parse(base::ReadFile(file, kMaxDatabaseBytes));
  } catch (const nlohmann::json::exception& error) {
    throw base::InputError(
        std::format("{}: not valid JSON in UTF-8: {}", file.string(), error.what()));
  }
  if (!entries.is_array() || entries.empty()) {
    throw base::InputError(file.string() + ": not a list of one or more compile commands");
  }
  std::vector<CompileCommand> commands;
  for (const nlohmann::json& entry : entries)
    commands.push_back(ReadEntry(entry, fs::absolute(file).parent_path()));
  ReadHeadersAsText(commands);
  return commands;
}

}  // namespace passgym::datasets
