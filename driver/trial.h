// How `project tune` and the launchers of its builds talk. A trial is a directory, named by an
// environment variable. It gets a record of each compile and link, and may have settings, which
// replace all others.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "driver/config.h"

namespace passgym::driver {

inline constexpr const char* kTrialVariable = "PASSGYM_TRIAL";

struct CompileRecord {
  std::string directory;
  std::string file;
  std::vector<std::string> arguments;  // The compiler's name first.
  std::string output;                  // The object file, or the program if the call links.
  std::string problem;                 // Why the settings were not carried out, if so.
  bool is_link = false;                // Its file is then its output.

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(CompileRecord, directory, file, arguments, output, problem,
                                 is_link)
};

class BuildTrial {
 public:
  explicit BuildTrial(std::filesystem::path directory) : directory_(std::move(directory)) {}

  static std::optional<BuildTrial> FromEnvironment();

  // The configuration's patterns start from `root`.
  void Configure(std::string_view text, const std::filesystem::path& root) const;
  void RemoveConfig() const;
  std::optional<Config> ReadConfig() const;

  // For clang, at the end of every command.
  void SetFlags(const std::vector<std::string>& flags) const;
  std::vector<std::string> ReadFlags() const;

  void Record(const CompileRecord& record) const;

  // Those since the last call, sorted by output.
  std::vector<CompileRecord> TakeRecords() const;

  const std::filesystem::path& directory() const { return directory_; }

 private:
  std::filesystem::path directory_;
};

}  // namespace passgym::driver
