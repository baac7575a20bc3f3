#include "datasets/manifest_flags.h"

#include <algorithm>
#include <array>
#include <string_view>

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
    {"-L"},
    {"@"},
});

// The word after one of these is neither an option to clang nor a file.
constexpr auto kOtherOptions = std::to_array<std::string_view>(
    {"-D", "-U", "-l", "-u", "-e", "-x", "-z", "-target", "-mllvm", "-Xclang", "-Xlinker"});

constexpr auto kLinkedExtensions = std::to_array<std::string_view>({".a", ".o", ".so"});

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::string Rebase(const PathOption& option, const std::string& value, const fs::path& directory) {
  const bool in_sysroot = value.starts_with('=') || value.starts_with("$SYSROOT");
  const fs::path path = directory / value;
  return in_sysroot || (option.searched && !Exists(path)) ? value : path.string();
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
    const auto* option = std::ranges::find_if(
        kPathOptions, [&](const PathOption& option) { return flag.starts_with(option.name); });
    const bool has_path = option != kPathOptions.end();
    if (has_path ? flag == option->name : std::ranges::count(kOtherOptions, flag) > 0) {
      if (i + 1 == items.size()) items[i].Refuse(flag + " needs a value after it");
      const std::string value = items[++i].Text();
      flags.push_back(flag);
      flags.push_back(has_path ? Rebase(*option, value, directory) : value);
    } else if (has_path) {
      flags.push_back(std::string(option->name) +
                      Rebase(*option, flag.substr(option->name.size()), directory));
    } else if (links && !flag.starts_with('-')) {
      flags.push_back(RebaseLinkedFile(items[i], directory));
    } else {
      flags.push_back(flag);
    }
  }
  return flags;
}

}  // namespace

std::vector<std::string> ReadCompileFlags(const TomlField& list, const fs::path& directory) {
  return ReadFlags(list, directory, /*links=*/false);
}

std::vector<std::string> ReadLinkFlags(const TomlField& list, const fs::path& directory) {
  return ReadFlags(list, directory, /*links=*/true);
}

}  // namespace passgym
