// What to train, on what, and how hard.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "search/cluster/cluster.h"
#include "search/job.h"

namespace passgym::training {

struct TrainingEffort {
  int programs = 0;             // To train on, at most.
  int validation_programs = 0;  // At most.

  int mined = 0;      // Programs to search. As many others pick among what is found.
  int budget = 0;     // Of each search.
  int portfolio = 0;  // Plans to keep.
  int epochs = 0;

  int searches = 0;  // Of each program, for a predictor.

  int steps = 0;  // Of PPO's environments, in all.
  int horizon = 0;
  int warm_start = 0;  // Programs whose greedy search is imitated first.
};

struct TrainOptions {
  bool Predicts() const { return base::Lowercase(algorithm) == "predict"; }

  search::JobOptions job;  // But for the program and the output.
  std::string algorithm = "rank";
  std::vector<std::string> dataset;         // If empty, the built-in one for the objective.
  std::vector<std::string> validation;      // If empty, the dataset's counterpart, or a part of it.
  std::optional<int64_t> max_instructions;  // Larger programs are not trained on.
  std::vector<env::ActionEntry> actions = env::ReadActions("default");
  std::shared_ptr<const models::Policy> from;  // A predictor to adapt.
  bool is_quick = false;
  std::function<void(TrainingEffort&)> adjust = [](TrainingEffort&) {
  };  // Given the usual or the quick one.
  uint64_t seed = 0;
  int jobs = 1;
  std::optional<search::ClusterOptions> cluster;  // To search and price on.
  std::string device = "cpu";
  std::filesystem::path output;
  std::filesystem::path work;  // A folder. If empty, it is named after the output.
  std::string command;         // For the policy to record.

  // Called by one thread at a time. A stage starts with a `fraction_done` of 0.
  std::function<void(const std::string& stage, double fraction_done)> on_progress =
      [](const std::string&, double) {};
  std::function<void(const std::string&)> on_note = [](const std::string&) {};
};

}  // namespace passgym::training
