// Runs a strategy on an evaluator, without the pruning and the replay of `tune`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "search/job.h"
#include "search/program_evaluator.h"
#include "search/strategy.h"
#include "search/tune.h"
#include "tests/support/tools.h"

namespace passgym::test {

// An action for each pass list.
std::vector<ActionEntry> Entries(const std::vector<std::string>& actions);

ProgramEvaluator MakeEvaluator(Problem& problem, const std::vector<std::string>& actions,
                               int budget);

// Of the plan that is just these steps.
double CostOf(Evaluator& evaluator, const std::vector<std::string>& steps);

struct SearchSetup {
  JobOptions job{.program = DataFile("clamp.c"), .objective = "instcount"};
  std::vector<ActionEntry> actions = ReadActions("default");
  int budget = 0;
  std::optional<Seconds> time;
  uint64_t seed = 0;
  int jobs = 1;
};

struct SearchRecord {
  int evaluations;
  double fraction_done;
  double baseline;
  double cost;
  std::vector<std::pair<Digest, std::optional<double>>> trials;  // Each pipeline, and its cost.
  std::vector<std::string> failed_steps;

  bool operator==(const SearchRecord&) const = default;
};

SearchRecord RunSearch(Strategy& strategy, const SearchSetup& setup);

// The pipelines that a search prices, in order.
std::vector<std::string> Tried(TuneOptions options);

}  // namespace passgym::test
