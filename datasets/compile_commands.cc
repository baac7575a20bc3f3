#include "datasets/compile_commands.h"

#include <algorithm>
#include <array>
#include <format>

#include <nlohmann/json.hpp>

#include "datasets/manifest_flags.h"
#include "service/support/files.h"
#include "service/support/text.h"

namespace passgym {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr size_t kMaxDatabaseBytes = size_t{512} << 20;
constexpr size_t kMaxResponseFileBytes = size_t{1} << 20;
constexpr int kMostResponseFiles = 64;

constexpr auto kLaunchers =
    std::to_array<std::string_view>({"ccache", "sccache", "distcc", "icecc"});

Words ExpandResponseFiles(const Words& words, const fs::path& directory, int& files_left) {
  Words expanded;
  for (const std::string& word : words) {
    if (!word.starts_with('@')) {
      if (!word.empty()) expanded.push_back(word);
      continue;
    }
    if (--files_left < 0) throw InputError(word + ": response files go on including each other");
    const std::string text = ReadFile(directory / word.substr(1), kMaxResponseFileBytes);
    Append(expanded,
           ExpandResponseFiles(ShellWords(WithoutByteOrderMark(text)), directory, files_left));
  }
  return expanded;
}

std::string TextOf(const nlohmann::json& entry, const std::string& key) {
  if (!entry.contains(key) || !entry[key].is_string()) {
    throw InputError(std::format("it has no string \"{}\"", key));
  }
  return entry[key];
}

Words WordsOf(const nlohmann::json& entry) {
  if (!entry.contains("arguments")) return ShellWords(TextOf(entry, "command"));
  const nlohmann::json& words = entry["arguments"];
  if (!words.is_array() || !std::ranges::all_of(words, &nlohmann::json::is_string)) {
    throw InputError("its \"arguments\" are not a list of strings");
  }
  return words.get<Words>();
}

void ReadEntry(const nlohmann::json& entry, const fs::path& home, CompileCommand& command) {
  command.source = TextOf(entry, "file");
  command.directory = home / TextOf(entry, "directory");
  if (entry.contains("output")) command.output = TextOf(entry, "output");
  int files_left = kMostResponseFiles;
  const Words words = ExpandResponseFiles(WordsOf(entry), command.directory, files_left);
  const auto compiler = std::ranges::find_if(words, [](const fs::path& word) {
    return std::ranges::count(kLaunchers, word.filename().string()) == 0;
  });
  if (compiler == words.end()) throw InputError("its command is empty");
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
      Append(command.flags, option);  // Anything else is another input of the same command.
    }
  }
}

}  // namespace

std::vector<CompileCommand> ReadCompileCommands(const fs::path& path) {
  const fs::path file = fs::is_directory(path) ? path / "compile_commands.json" : path;
  nlohmann::json entries;
  try {
    entries = nlohmann::json::parse(ReadFile(file, kMaxDatabaseBytes));
  } catch (const nlohmann::json::exception& error) {
    throw InputError(std::format("{}: not valid JSON in UTF-8: {}", file.string(), error.what()));
  }
  if (!entries.is_array() || entries.empty()) {
    throw InputError(file.string() + ": not a list of one or more compile commands");
  }
  std::vector<CompileCommand> commands;
  for (const nlohmann::json& entry : entries) {
    CompileCommand& command = commands.emplace_back();
    try {
      ReadEntry(entry, fs::absolute(file).parent_path(), command);
    } catch (const InputError& error) {
      command.problem = error.what();
    }
  }
  return commands;
}

}  // namespace passgym
