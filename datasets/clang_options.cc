#include "datasets/clang_options.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <string_view>

#include "base/per_process.h"
#include "base/text.h"
#include "service/client/clang.h"

namespace passgym::datasets {
namespace {

namespace fs = std::filesystem;

struct PathOption {
  std::string_view name;
  bool searched = false;  // Also looked for along the include path, as in `-include stdint.h`.
};

// A name comes before any that it starts with.
constexpr auto kPathOptions = std::to_array<PathOption>({
    {"-B"},
    {"-F"},
    {"-I"},
    {"-L"},
    {"-cxx-isystem"},
    {"-idirafter"},
    {"-iframework"},
    {"-imacros", true},
    {"-include-pch"},
    {"-include", true},
    {"-iprefix"},
    {"-iquote"},
    {"-isysroot"},
    {"-isystem-after"},
    {"-isystem"},
    {"-ivfsoverlay"},
    {"-fmodule-file="},
    {"-fmodule-map-file="},
    {"-fprebuilt-module-path="},
    {"-resource-dir="},
    {"-resource-dir"},
    {"--embed-dir="},
    {"--gcc-install-dir="},
    {"--gcc-toolchain="},
    {"--include-directory="},
    {"--include-directory"},
    {"--include=", true},
    {"--include", true},
    {"--sysroot="},
    {"--sysroot"},
    {"@"},
});

std::string Rebase(const PathOption& option, const std::string& value, const fs::path& directory) {
  if (value.starts_with('=') || value.starts_with("$SYSROOT")) return value;
  // The name of a module may come first.
  const size_t start = option.name == "-fmodule-file=" ? value.find('=') + 1 : 0;
  const fs::path path = directory / value.substr(start);
  std::error_code absent;
  return option.searched && !fs::exists(path, absent) ? value
                                                      : value.substr(0, start) + path.string();
}

// Most flags plainly have their value in them, and differ from file to file.
bool MayTakeValue(const std::string& word) {
  const bool has_value =
      word.size() > 2 &&
      (std::string_view("DILOUWl").find(word[1]) != word.npos || word.find('=') != word.npos);
  return word.starts_with('-') && word.size() > 1 && word != "--" && !has_value &&
         word.find('\0') == word.npos;
}

std::vector<std::string> Expand(const std::vector<std::string>& words, const fs::path& directory,
                                int& files_left) {
  constexpr size_t kMaxResponseFileBytes = size_t{1} << 20;
  std::vector<std::string> expanded;
  for (const std::string& word : words) {
    if (!word.starts_with('@')) {
      if (!word.empty()) expanded.push_back(word);
      continue;
    }
    if (--files_left < 0)
      throw base::InputError(word + ": response files go on including each other");
    const std::string text = base::ReadFile(directory / word.substr(1), kMaxResponseFileBytes);
    base::Append(expanded,
                 Expand(base::ShellWords(base::WithoutByteOrderMark(text)), directory, files_left));
  }
  return expanded;
}

}  // namespace

std::vector<std::string> ExpandResponseFiles(const std::vector<std::string>& words,
                                             const fs::path& directory) {
  constexpr int kMostResponseFiles = 64;
  int files_left = kMostResponseFiles;
  return Expand(words, directory, files_left);
}

bool IsCompilerCache(const fs::path& program) {
  constexpr auto kNames = std::to_array<std::string_view>({"ccache", "sccache", "distcc", "icecc"});
  return std::ranges::count(kNames, program.filename().string()) > 0;
}

bool IsOurLauncher(const fs::path& program) {
  return program.filename().string().starts_with("passgym-c");
}

std::vector<Option> OptionsIn(const std::vector<std::string>& words) {
  struct Shapes {
    std::mutex mutex;
    std::map<std::string, bool> takes_value;
  };
  // Never destroyed: a daemon thread may still ask while the process exits.
  static auto& shapes = *new base::PerProcess<Shapes>([] { return Shapes(); });
  const std::scoped_lock lock(shapes->mutex);
  std::vector<std::string> unknown;
  std::ranges::copy_if(words, std::back_inserter(unknown), [&](const std::string& word) {
    return MayTakeValue(word) && !shapes->takes_value.contains(word);
  });
  if (!unknown.empty()) {
    const std::vector<bool> answers = service::Clang::TakeValues(unknown);
    for (size_t i = 0; i < unknown.size(); ++i) shapes->takes_value[unknown[i]] = answers[i];
  }

  std::vector<Option> options;
  for (size_t i = 0; i < words.size(); ++i) {
    Option& option = options.emplace_back(Option{words[i]});
    if (!MayTakeValue(words[i]) || !shapes->takes_value.at(words[i])) continue;
    option.push_back(++i < words.size() ? words[i] : "");
  }
  return options;
}

Option RebaseOption(const Option& option, const fs::path& directory) {
  const auto* known = std::ranges::find_if(
      kPathOptions, [&](const PathOption& each) { return option[0].starts_with(each.name); });
  if (known == kPathOptions.end()) return option;
  if (option.size() > 1) return {option[0], Rebase(*known, option[1], directory)};
  return {std::string(known->name) +
          Rebase(*known, option[0].substr(known->name.size()), directory)};
}

}  // namespace passgym::datasets
