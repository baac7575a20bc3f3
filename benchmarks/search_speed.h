// Times a size search against one `opt` and one `llc` process for each of its candidates.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "search/tune.h"

namespace passgym::benchmarks {

struct SearchSpeedOptions {
  std::vector<std::string> programs;
  std::vector<std::string> flags;
  std::string strategy;  // If empty, the default for size.
  int budget = search::TuneOptions::kDefaultBudget;
  uint64_t seed = 0;
  int sample = 20;  // The most candidates of each program for the stock tools, evenly spaced.
  std::function<void(double fraction_done)> on_progress;
};

struct SearchSpeedRow {
  std::string program;
  int candidates = 0;
  int rejected = 0;  // These have no size, and are never sampled.
  int sampled = 0;
  int compared = 0;   // Those of the sample whose whole size the search knew.
  int same_size = 0;  // Of those sampled.
  // Candidates per second:
  double search_rate = 0;  // between the end of the first and the end of the last,
  double tune_rate = 0;    // with the start-up, front end, baseline and final replay,
  double stock_rate = 0;   // and through opt and llc, from bitcode.
};

struct SearchSpeedReport {
  std::string llvm;
  std::vector<SearchSpeedRow> rows;
  SearchSpeedRow all;  // Sums of the counts, and geometric means of the rates.

  std::string ToJson() const;
};

SearchSpeedReport BenchmarkSearchSpeed(const SearchSpeedOptions& options);

}  // namespace passgym::benchmarks
