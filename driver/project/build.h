// The user's own build, tests and benchmark, run with trial settings. Their sources and their
// passgym.toml are not touched: a file is made to compile again by removing its output.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "driver/project/config_file.h"
#include "driver/project/options.h"
#include "driver/trial.h"

namespace passgym {

class Build {
 public:
  // Commands run in `directory`. Our own files go to `work`.
  Build(const ProjectOptions& options, const ConfigFile& config, std::filesystem::path directory,
        const std::filesystem::path& work);
  Build(const Build&) = delete;
  Build& operator=(const Build&) = delete;
  // Removes what was compiled with a trial's settings, unless it is kept.
  ~Build();

  // Builds it all afresh, and writes the compiles to a database. Throws InputError.
  void Capture(const std::filesystem::path& database);

  // Builds the baseline. Throws InputError if that or the check fails, or the launcher is not used.
  void Start(std::span<const Member> members, const std::vector<CompileCommand>& commands);

  // From now on, choices are for these members. Others are built with no settings of ours.
  void Narrow(std::span<const Member> members);

  // These take a choice for each member, and return why they failed, if they did.
  std::optional<std::string> Make(std::span<const Choice> choices);
  std::optional<std::string> MakeAndCheck(std::span<const Choice> choices);

  RunResult Bench(Seconds timeout);

  // Whether the build or the check compiles the member through the launcher.
  bool Covers(const Member& member) const { return covered_.contains(member.source); }

  void Keep() { built_.clear(); }

 private:
  RunResult Run(const std::string& command, Seconds timeout) const;
  std::string WithRunner(const std::string& command) const;
  void RemoveOutputs(const std::filesystem::path& source);
  void Learn(const std::vector<CompileCommand>& commands);
  std::vector<CompileRecord> TakeRecords();

  const ProjectOptions& options_;
  const ConfigFile& config_;
  std::filesystem::path directory_;
  BuildTrial trial_;
  std::span<const Member> members_;
  std::map<std::filesystem::path, std::set<std::filesystem::path>> outputs_;  // By source.
  std::set<std::filesystem::path> covered_;
  std::set<std::filesystem::path> always_compiled_;  // By the build command itself.
  std::map<std::filesystem::path, Choice> built_;
  std::set<std::filesystem::path> stale_;  // Their outputs were removed, and not made since.
  Seconds check_timeout_ = Seconds::max();
};

// What a failed command did, with the end of its output.
std::string FailureText(std::string_view what, const RunResult& result);

}  // namespace passgym
