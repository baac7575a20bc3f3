#include "driver/find_config.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "driver/config.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;

// Of a link, that is whoever made the link.
std::optional<uid_t> OwnerOf(const fs::path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 ? std::optional(status.st_uid) : std::nullopt;
}

// The outermost, since a submodule is a part of it. Anyone can make a .git in /tmp, so it has to be
// ours or the `author`'s, who could change the build anyway.
std::optional<fs::path> RepositoryTop(fs::path directory, std::optional<uid_t> author) {
  std::optional<fs::path> top;
  for (; directory.has_relative_path(); directory = directory.parent_path()) {
    const std::optional<uid_t> owner = OwnerOf(directory / ".git");
    if (owner && (owner == author || owner == geteuid())) top = directory;
  }
  return top;
}

void LookUpFrom(fs::path directory, const fs::path& coming, FoundConfig& found) {
  const std::optional<uid_t> author = OwnerOf(directory);
  const std::optional<fs::path> top = RepositoryTop(directory, author);
  for (;; directory = directory.parent_path()) {
    const fs::path path = directory / kConfigName;
    if (std::error_code unreadable; path == coming || fs::exists(path, unreadable)) {
      const uid_t owner = OwnerOf(path).value_or(geteuid());
      if (owner == geteuid() || (top ? base::IsInside(directory, *top) : owner == author)) {
        found.path = path;
        return;
      }
      if (!found.foreign) found.foreign = path;
    }
    if (!directory.has_relative_path()) return;
  }
}

}  // namespace

FoundConfig FindConfig(const fs::path& source, const fs::path& directory, const fs::path& coming) {
  FoundConfig found;
  LookUpFrom(SourceKey(directory / source).parent_path(), coming, found);
  if (!found.path) LookUpFrom(fs::weakly_canonical(directory), coming, found);
  if (found.foreign == found.path) found.foreign.reset();
  return found;
}

}  // namespace passgym::driver
