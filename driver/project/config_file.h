// Merges the results of `project tune` into passgym.toml. It changes only the [[tuned]] entries of
// the files that were tuned, between two marks, and knows nothing of what they hold.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "driver/config.h"

namespace passgym::driver {

// The comments that a run writes start with these. Any other is a person's.
inline constexpr std::string_view kGainComment = "Against clang ";
inline constexpr std::string_view kFailureComment = "With its pipeline, ";

struct TunedEntry {
  std::filesystem::path source;  // Empty for the entry that is for every file.
  std::string pattern;
  std::string comment;
  std::string settings;  // Lines of TOML. With none, the pattern's entry is only removed.
  std::string tuned_on;
};

class ConfigFile {
 public:
  // Throws InputError if there is a file that the launcher would refuse, or none can be written.
  explicit ConfigFile(const std::filesystem::path& path);

  // Its text, with these in place of the entries that have their patterns.
  std::string With(std::span<const TunedEntry> entries) const;

  const std::optional<std::string>& text() const { return text_; }  // Empty if there is no file.
  const Config& config() const { return config_; }
  const std::filesystem::path& root() const { return root_; }

 private:
  // A [[tuned]] entry between the marks. Lines count from 0, and an end is past the last.
  struct Table {
    size_t begin = 0;
    size_t end = 0;
    size_t patterns_begin = 0;
    size_t patterns_end = 0;
    std::vector<std::string> patterns;
  };

  void FindTables(const std::filesystem::path& path);

  std::filesystem::path root_;
  std::optional<std::string> text_;
  Config config_;
  std::vector<std::string> lines_;  // With both marks, and without their ends.
  std::string line_end_ = "\n";
  size_t begin_mark_ = 0;
  size_t end_mark_ = 0;
  std::vector<Table> tables_;
};

// As TOML writes them.
std::string TomlText(const std::string& text);
std::string TomlList(const std::vector<std::string>& texts);

}  // namespace passgym::driver
