#include "datasets/manifest_flags.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "service/support/text.h"

namespace passgym {
namespace {

namespace fs = std::filesystem;

struct PathOption {
  std::string_view name;
  bool searched = false;  // Also looked for along the include path, as in `-include stdint.h`.
};

// A name comes before any that it starts with.
constexpr auto kPathOptions = std::to_array<PathOption>({
    {"-I"},
    {"-isystem-after"},
    {"-isystem"},
    {"-iquote"},
    {"-idirafter"},
    {"-include-pch"},
    {"-include", true},
    {"-imacros", true},
    {"-isysroot"},
    {"--sysroot="},
    {"--sysroot"},
    {"-L"},
    {"@"},
});

// The word after one of these is neither an option to clang nor a file.
constexpr auto kOtherOptions = std::to_array<std::string_view>({"-D",
                                                                "-U",
                                                                "-l",
                                                                "-u",
                                                                "-e",
                                                                "-x",
                                                                "-z",
                                                                "-o",
                                                                "-MF",
                                                                "-MT",
                                                                "-MQ",
                                                                "-MJ",
                                                                "-target",
                                                                "-arch",
                                                                "-mllvm",
                                                                "-Xclang",
                                                                "-Xlinker",
                                                                "-Xassembler",
                                                                "-Xpreprocessor",
                                                                "--param",
                                                                "--serialize-diagnostics"});

constexpr auto kLinkedExtensions = std::to_array<std::string_view>({".a", ".o", ".so"});

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

const PathOption* FindPathOption(const std::string& flag) {
  const auto* option = std::ranges::find_if(
      kPathOptions, [&](const PathOption& option) { return flag.starts_with(option.name); });
  return option != kPathOptions.end() ? option : nullptr;
}

std::string Rebase(const PathOption& option, const std::string& value, const fs::path& directory) {
  const bool in_sysroot = value.starts_with('=') || value.starts_with("$SYSROOT");
  const fs::path path = directory / value;
  return in_sysroot || (option.searched && !Exists(path)) ? value : path.string();
}

bool TakesValue(const std::string& flag) {
  const PathOption* option = FindPathOption(flag);
  return option != nullptr ? flag == option->name : std::ranges::count(kOtherOptions, flag) > 0;
}

std::string RebaseLinkedFile(const TomlField& item, const fs::path& directory) {
  const fs::path path = directory / item.Text();
  if (Exists(path)) return path.string();
  if (std::ranges::count(kLinkedExtensions, path.extension().string()) > 0) {
    item.Refuse(path.string() + ": no such file");
  }
  return item.Text();  // The value of an option that is not listed here.
}

std::vector<std::string> ReadFlags(const TomlField& list, const fs::path& directory, bool links) {
  // Taken as one flag, "-DA=1 -DB=2" would quietly define only A.
  if (list.IsText() && list.Text().find(" -") != std::string::npos) {
    list.Refuse(R"(write several flags as a list, such as ["-DA", "-DB"])");
  }
  const std::vector<TomlField> items = list.Items();
  std::vector<std::string> flags;
  for (size_t i = 0; i < items.size(); ++i) {
    const std::string flag = items[i].Text();
    if (flag.empty()) continue;
    Option option = {flag};
    if (TakesValue(flag)) {
      if (i + 1 == items.size()) items[i].Refuse(flag + " needs a value after it");
      option.push_back(items[++i].Text());
    }
    if (links && option.size() == 1 && !flag.starts_with('-') && !flag.starts_with('@')) {
      flags.push_back(RebaseLinkedFile(items[i], directory));
    } else {
      Append(flags, RebaseOption(option, directory));
    }
  }
  return flags;
}

}  // namespace

std::vector<Option> OptionsIn(const std::vector<std::string>& flags) {
  std::vector<Option> options;
  for (size_t i = 0; i < flags.size(); ++i) {
    Option& option = options.emplace_back(Option{flags[i]});
    if (TakesValue(flags[i]) && i + 1 < flags.size()) option.push_back(flags[++i]);
  }
  return options;
}

Option RebaseOption(const Option& option, const fs::path& directory) {
  const PathOption* known = FindPathOption(option[0]);
  if (known == nullptr) return option;
  if (option.size() > 1) return {option[0], Rebase(*known, option[1], directory)};
  return {std::string(known->name) +
          Rebase(*known, option[0].substr(known->name.size()), directory)};
}

std::vector<std::string> ReadCompileFlags(const TomlField& list, const fs::path& directory) {
  return ReadFlags(list, directory, /*links=*/false);
}

std::vector<std::string> ReadLinkFlags(const TomlField& list, const fs::path& directory) {
  return ReadFlags(list, directory, /*links=*/true);
}

}  // namespace passgym
