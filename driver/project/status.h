// passgym project status: what in passgym.toml no longer fits the sources.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace passgym::driver {

struct ProjectStatus {
  struct Finding {
    int line = 0;
    std::string pattern;
    std::string state;  // "stale" or "unused".
    bool is_link = false;
  };

  std::filesystem::path config;
  size_t entries = 0;
  std::vector<Finding> findings;
  std::vector<std::string> notes;

  std::string ToText() const;
  std::string ToJson() const;
};

// `path` is a configuration, or a directory to look for the nearest from. Throws InputError.
ProjectStatus StatusOf(const std::filesystem::path& path);

}  // namespace passgym::driver
