// What a suggestion costs beside plain clang, and what the policy's top pipeline is worth alone.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "search/suggest.h"

namespace passgym::benchmarks {

struct SuggestSpeedOptions {
  std::vector<std::string> programs;
  std::vector<std::string> flags;
  std::string objective;  // If empty, the policy's.
  std::optional<std::string> policy;
  int tries = search::SuggestOptions::kDefaultTries;
  int repeats = 3;  // Of each process. The median counts.
  std::function<void(double fraction_done)> on_progress;
};

struct SuggestSpeedRow {
  std::string program;
  // Costs over the baseline's: of the top pipeline with no fallback, and of the suggestion.
  double top_ratio = 1;
  double ratio = 1;
  // Seconds: for a process of plain clang and of `passgym suggest`,
  double clang = 0;
  double suggest = 0;
  // and in the policy's scorers, for one choice and for all of a suggestion.
  double one_inference = 0;
  double all_inference = 0;
};

struct SuggestSpeedReport {
  std::string policy;
  std::string objective;
  std::vector<SuggestSpeedRow> rows;
  SuggestSpeedRow all;  // Geometric means.

  std::string ToJson() const;
};

SuggestSpeedReport BenchmarkSuggestSpeed(const SuggestSpeedOptions& options);

}  // namespace passgym::benchmarks
