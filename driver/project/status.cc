#include "driver/project/status.h"

#include <glob.h>

#include <format>

#include "base/json_text.h"
#include "base/text.h"
#include "base/toml_field.h"
#include "driver/config.h"
#include "driver/find_config.h"
#include "driver/project/tuned_on.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;

constexpr int kStatusVersion = 1;

// Among the `files` below the root. A pattern that leads elsewhere is looked up as it is.
std::vector<fs::path> FilesMatching(const std::string& pattern, const std::vector<fs::path>& files,
                                    const fs::path& root) {
  std::vector<fs::path> found;
  if (pattern.starts_with("./") && pattern.find_first_of("*?[\\") == pattern.npos) {
    if (fs::exists(root / pattern)) found.push_back((root / pattern).lexically_normal());
    return found;
  }
  std::ranges::copy_if(files, std::back_inserter(found),
                       [&](const fs::path& file) { return PatternMatches(pattern, file, root); });
  glob_t elsewhere{};
  if (found.empty() && glob((root / pattern).c_str(), 0, nullptr, &elsewhere) == 0)
    found.assign(elsewhere.gl_pathv, elsewhere.gl_pathv + elsewhere.gl_pathc);
  globfree(&elsewhere);
  return found;
}

}  // namespace

ProjectStatus StatusOf(const fs::path& path) {
  ProjectStatus status{.config = path};
  if (fs::is_directory(path)) {
    const std::optional<fs::path> found = FindConfig(kConfigName, fs::absolute(path)).path;
    if (!found) throw base::InputError(path.string() + ": there is no passgym.toml here or above");
    status.config = fs::proximate(found->parent_path()) / kConfigName;
    status.config = status.config.lexically_normal();
  }
  Config::Read(status.config).Validate();
  const fs::path root = SourceKey(status.config).parent_path();
  const std::vector<fs::path> files = base::FilesBelow(root);
  const base::TomlField top = base::TomlField::Read(status.config, kMaxConfigBytes);
  size_t unknown = 0;
  for (const std::string_view kind : {"tuned", "file", "function"}) {
    for (const base::TomlField& table : top.ItemsOf(kind)) {
      ++status.entries;
      const std::optional<base::TomlField> field = table.Find("tuned_on");
      const std::string tuned_on = field ? field->Text() : "";
      if (kind == "tuned" && !field) ++unknown;
      for (const base::TomlField& item : table.ItemsOf("pattern")) {
        // A link's output need not be there, and its entry names its sources.
        const bool is_link = SubjectOf(table) == Subject::kLink;
        const std::vector<fs::path> sources =
            is_link ? std::vector{root} : FilesMatching(item.Text(), files, root);
        const auto is_unchanged = [&](const fs::path& source) {
          const CodeChange change =
              field->Blame([&] { return ChangeSince(tuned_on, source, root); });
          if (change == CodeChange::kHeaderMissing)
            status.notes.push_back(
                item.Text() +
                ": a header is missing, so its headers are not compared; build first");
          return change != CodeChange::kEdited;
        };
        if (sources.empty() && item.Text() != "-") {
          status.findings.push_back({item.Line(), item.Text(), "unused"});
        } else if (!tuned_on.empty() && std::ranges::none_of(sources, is_unchanged)) {
          status.findings.push_back({item.Line(), item.Text(), "stale", is_link});
        }
      }
    }
  }
  std::ranges::sort(status.findings, {}, &ProjectStatus::Finding::line);
  if (unknown > 0) {
    status.notes.push_back(std::format(
        "[[tuned]] entries that do not say what they were tuned on, and may be stale: {}",
        unknown));
  }
  return status;
}

std::string ProjectStatus::ToText() const {
  std::string text;
  for (const auto& [line, pattern, state, is_link] : findings) {
    const char* cause = is_link ? "has a source that has changed since it was tuned"
                                : "or a header of its own has changed since it was tuned";
    text += std::format("{}:{}: {}: {} {}\n", config.string(), line, state, pattern,
                        state == "stale" ? cause : "matches nothing");
  }
  return findings.empty() ? std::format("{}: none of its {} entries is stale or unused\n",
                                        config.string(), entries)
                          : text;
}

std::string ProjectStatus::ToJson() const {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const auto& [line, pattern, state, is_link] : findings)
    list.push_back({{"line", line}, {"pattern", pattern}, {"state", state}});
  return base::JsonText({{"format_version", kStatusVersion},
                         {"config", config.string()},
                         {"entries", entries},
                         {"findings", list},
                         {"notes", notes}},
                        2) +
         '\n';
}

}  // namespace passgym::driver
