#include "tools/track/git.h"

#include "base/process.h"
#include "base/text.h"

namespace passgym::track {
namespace {

namespace fs = std::filesystem;

// Fixed, where git's own abbreviation grows with the repository.
constexpr size_t kRevisionDigits = 12;

std::optional<std::string> Git(const fs::path& directory, const std::vector<std::string>& args) {
  const std::optional<std::string> git = base::FindExecutable("git");
  if (!git) return std::nullopt;
  std::vector<std::string> argv = {*git, "--no-optional-locks", "-C", directory};
  base::Append(argv, args);
  const base::RunResult result = base::RunProcess(argv);
  return result.status.ok() ? std::optional(std::string(base::Trim(result.out))) : std::nullopt;
}

}  // namespace

std::optional<fs::path> RepositoryRoot(const fs::path& directory) {
  return Git(directory, {"rev-parse", "--show-toplevel"});
}

std::optional<std::string> FirstCommit(const fs::path& directory) {
  if (Git(directory, {"rev-parse", "--is-shallow-repository"}) == "true") return "";
  return Git(directory, {"rev-list", "--max-parents=0", "--first-parent", "HEAD"});
}

std::optional<std::string> RevisionLabel(const std::string& revision, const fs::path& directory) {
  const size_t end = revision.size() - (revision.ends_with(kDirty) ? kDirty.size() : 0);
  const auto hash = Git(directory, {"rev-parse", "--verify", "--end-of-options",
                                    revision.substr(0, end) + "^{commit}"});
  if (!hash) return std::nullopt;
  return hash->substr(0, kRevisionDigits) + revision.substr(end);
}

bool IsRevisionLabel(const std::string& label) {
  return label.size() == kRevisionDigits &&
         label.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::optional<std::string> DefaultLabel(const fs::path& directory, const fs::path& store) {
  std::optional<std::string> label = RevisionLabel("HEAD", directory);
  const std::optional<fs::path> root = RepositoryRoot(directory);
  if (!label || !root) return label;
  const std::string changed = Git(*root, {"diff", "--name-only", "-z", "HEAD"}).value_or("");
  for (const std::string& file : base::Split(changed, '\0')) {
    if (!file.empty() && *root / file != fs::weakly_canonical(store)) return label->append(kDirty);
  }
  return label;
}

}  // namespace passgym::track
