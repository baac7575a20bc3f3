// The user's own build, tests and benchmark. They run with trial settings in a copy of the tree,
// and at the end with passgym.toml in the tree itself.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "driver/project/build_outputs.h"
#include "driver/project/config_file.h"
#include "driver/project/device_runner.h"
#include "driver/project/members.h"
#include "driver/project/options.h"
#include "driver/trial.h"

namespace passgym::driver {

class Build {
 public:
  // From now until LeaveTrials, this process sees the copy. Throws InputError for a compiler or a
  // runner that cannot be used.
  Build(const ProjectOptions& options, const Workplace& place, std::vector<std::string>& notes);
  Build(const Build&) = delete;
  Build& operator=(const Build&) = delete;
  ~Build();

  // Has the build compile all of its sources, or those of `known`, and returns the compiles. Throws
  // InputError.
  std::vector<datasets::CompileCommand> Capture(const std::vector<datasets::CompileCommand>& known);

  // Those that Capture saw.
  const std::vector<CompileRecord>& links() const { return links_; }

  // Builds everything with stock LTO at -Oz, and gives each linked file to `take`. It is not
  // called if that build fails. For use before Start.
  void TryStockLto(const std::function<void(const std::filesystem::path&)>& take);

  // Builds and checks the baseline. Throws InputError if either fails.
  void Start(const ConfigFile& config, std::span<const Member> members);

  // Empty if the build or the check compiles the member with the settings that it is given.
  std::string WhyNotCovered(const Member& member) const;

  // From now on, settings are for these members. Others are built as the configuration has them.
  void Narrow(std::span<const Member> members);

  // These take a setting for each member, and return why they failed, if they did.
  std::optional<std::string> Make(std::span<const Setting> settings);
  std::optional<std::string> MakeAndCheck(std::span<const Setting> settings);

  CommandResult Bench(base::Seconds timeout, size_t tail_bytes = Shell::kDefaultTailBytes);

  // Has the next build compile every known source again. So that build is true to the
  // configuration, whenever that is replaced from now on.
  void InvalidateAll() const;

  // Returns to the user's tree, and invalidates all there.
  void LeaveTrials();

  // Returns to the user's tree, and removes nothing there.
  void AbandonTrials() { tree_.LeaveCopy(); }

  // Builds and checks as the user would, with no trial settings. Returns why it failed, if it did.
  std::optional<std::string> MakeAndCheckForReal();

 private:
  CommandResult RunOnDevice(const Shell& shell, const std::string& command,
                            base::Seconds timeout) const;
  std::optional<std::string> RunBuild();
  std::optional<std::string> RunCheck();
  std::vector<CompileRecord> TakeRecords();
  void PutOnTrial(std::span<const Setting> settings);
  void RequireSameMachine(const std::filesystem::path& object) const;
  void UpdateCleanup() const;
  std::string Advice(const std::string& failure) const;

  const ProjectOptions& options_;
  bool is_cargo_;
  std::vector<std::string>& notes_;
  const ConfigFile* config_ = nullptr;
  BuildTrial trial_;
  TrialTree tree_;
  Shell shell_;
  std::optional<DeviceRunner> runner_;
  BuildOutputs outputs_;
  std::map<std::filesystem::path, std::string> machines_;  // Of the objects that were there.
  std::vector<CompileRecord> links_;
  bool is_all_on_trial_ = false;
  std::span<const Member> members_;
  std::set<std::filesystem::path> captured_;               // By the build command itself.
  std::map<std::filesystem::path, std::string> problems_;  // Of the last compile. Empty for none.
  std::map<std::filesystem::path, Setting> built_;
  std::set<std::filesystem::path> stale_;  // Invalidated, and not compiled since.
  base::Seconds check_timeout_ = base::Seconds::max();
};

}  // namespace passgym::driver
