// Searches for a plan that beats the baseline on one program.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "search/job.h"
#include "search/strategy.h"

namespace passgym::search {

struct TuneOptions {
  static constexpr int kDefaultBudget = 200;

  JobOptions job;
  std::string strategy;                    // If empty, the default for the objective.
  std::shared_ptr<Strategy> own_strategy;  // The caller's. `strategy` then only names it.
  std::shared_ptr<const models::Policy>
      policy;                 // If given, its best candidates are the first ones.
  std::optional<int> budget;  // If absent: unlimited with a time, or else the default.
  std::optional<base::Seconds> time;
  uint64_t seed = 0;
  int jobs = 1;  // Workers that compile. The result does not depend on it, unless it is timed.
  std::vector<env::ActionEntry> actions = env::ReadActions("default");
  std::function<void(const SearchProgress&)> on_progress;
  // For each candidate that the budget counts. One that was priced by function has no cost.
  std::function<void(const plan::Pipeline&, std::optional<double> cost)> on_trial;
  std::function<void(const std::string&)> on_candidate;  // Given its CandidateLine.
  // Asked between candidates and during them. True ends the search with the best so far.
  std::function<bool()> interrupted;
  bool keeps_trace = false;                    // In the report.
  std::optional<std::filesystem::path> trace;  // Where to write it, kept or not.
  std::optional<std::filesystem::path> decision_log;
  // Tried first, less the sites that the program no longer has.
  std::optional<plan::Plan> start;

  // The search of one of a large program's parts keeps the module's choices of its `start`. Its
  // report has only the plan and the count of candidates. See search/parts.h.
  bool is_part = false;
  // In place of Tune, for such searches, and how many to run at a time in place of `jobs`.
  std::function<Report(const TuneOptions&)> tune_part;
  std::optional<int> part_threads;
};

// The result is measured again from a clean replay, and is never worse than plain clang's.
Report Tune(const TuneOptions& options);

}  // namespace passgym::search
