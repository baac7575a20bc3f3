#include "datasets/manifest_flags.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text.h"
#include "datasets/clang_options.h"

namespace passgym::datasets {
namespace {

namespace fs = std::filesystem;

constexpr auto kLinkedExtensions = std::to_array<std::string_view>({".a", ".o", ".so"});

std::string RebaseLinkedFile(const base::TomlField& item, const fs::path& directory) {
  const fs::path path = directory / item.Text();
  if (std::error_code absent; fs::exists(path, absent)) return path.string();
  if (std::ranges::count(kLinkedExtensions, path.extension().string()) > 0) {
    item.Refuse(path.string() + ": no such file");
  }
  return item.Text();
}

std::vector<std::string> ReadFlags(const base::TomlField& list, const fs::path& directory,
                                   bool links) {
  // Taken as one flag, "-DA=1 -DB=2" would quietly define only A.
  if (list.IsText() && list.Text().find(" -") != std::string::npos) {
    list.Refuse(R"(write several flags as a list, such as ["-DA", "-DB"])");
  }
  const std::vector<base::TomlField> items = list.Items();
  std::vector<std::string> words(items.size());
  std::ranges::transform(items, words.begin(), &base::TomlField::Text);
  std::vector<std::string> flags;
  for (size_t next = 0; const Option& option : OptionsIn(words)) {
    const base::TomlField& item = items[next];
    next += option.size();
    if (next > items.size()) item.Refuse(option[0] + " needs a value after it");
    if (option[0].empty()) continue;
    if (links && !option[0].starts_with('-') && !option[0].starts_with('@')) {
      flags.push_back(RebaseLinkedFile(item, directory));
    } else {
      base::Append(flags, RebaseOption(option, directory));
    }
  }
  return flags;
}

}  // namespace

std::vector<std::string> ReadCompileFlags(const base::TomlField& list, const fs::path& directory) {
  return ReadFlags(list, directory, /*links=*/false);
}

std::vector<std::string> ReadLinkFlags(const base::TomlField& list, const fs::path& directory) {
  return ReadFlags(list, directory, /*links=*/true);
}

}  // namespace passgym::datasets
