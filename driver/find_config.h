// Which passgym.toml holds for a source.
#pragma once

#include <filesystem>
#include <optional>

namespace passgym::driver {

struct FoundConfig {
  std::optional<std::filesystem::path> path;
  // A nearer one that was passed over. It can load code, and another user could have put it there.
  std::optional<std::filesystem::path> foreign;
};

// The nearest one at or above the source's directory, or else the `directory` of its compile. With
// `coming`, as if there were a file at that absolute path.
FoundConfig FindConfig(const std::filesystem::path& source, const std::filesystem::path& directory,
                       const std::filesystem::path& coming = {});

}  // namespace passgym::driver
