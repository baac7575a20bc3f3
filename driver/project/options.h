#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "driver/launcher.h"
#include "search/cluster/cluster.h"
#include "search/tune.h"

namespace passgym::driver {

struct ProjectOptions {
  static constexpr int kDefaultBuilds = 40;
  static constexpr size_t kDefaultPrograms = 14;

  // A compilation database or its directory, a directory to build in, or programs and datasets.
  std::vector<std::string> inputs;
  size_t programs = kDefaultPrograms;  // Of a dataset that has no end.
  // For each file, but `jobs` is for all together. With `bench`, the budget counts builds.
  search::TuneOptions tune;
  std::optional<search::ClusterOptions> cluster;  // To search each file on.

  // Shell commands. Each may be empty.
  std::string build;
  std::string check;
  std::string bench;
  std::string runner;  // Runs `check` and `bench`, or stands where they have {runner}.

  bool in_place = false;   // Whether trials are built in the tree itself, not in a copy.
  LaunchOptions launcher;  // What PASSGYM_OPTIONS has.

  bool profile = false;
  bool shared = false;
  std::vector<std::string> flags_to_try;  // Each may be several words.

  std::optional<std::filesystem::path> output;
  std::optional<std::filesystem::path> report;

  // Any thread may call it. It throws to end the run, which then writes no output.
  base::Heartbeat heartbeat = [] {};
  // Called on the caller's thread, with the fraction of one stage.
  std::function<void(double done, const std::string& stage)> on_progress = [](double, const auto&) {
  };

  const env::Objective& objective() const { return env::FindObjective(tune.job.objective); }
  bool TunesLinks() const {
    return objective().goal == plan::Goal::kSize && !build.empty() && !shared;
  }
};

}  // namespace passgym::driver
