// Searches for speed with the user's own build and benchmark: first one setting for all files that
// matter, then changes to it for the busiest, one by one.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "driver/project/figures.h"
#include "driver/project/stopwatch.h"

namespace passgym::driver {

struct BenchResult {
  SharedSetting setting;
  std::vector<Setting> shared;  // By member, as are the others.
  std::vector<Setting> own;
  // The benchmark's time with the member's own setting, over that with the shared one.
  std::vector<double> own_ratios;
  std::vector<double> activity;  // Its share of a profile. Empty without one.
};

// `work` is a directory of ours. Throws InputError if a profile is wanted and none can be had.
BenchResult SearchWithBench(std::span<const Member> members, Build& build,
                            BuildStopwatch& stopwatch, const ProjectOptions& options,
                            const std::filesystem::path& work);

}  // namespace passgym::driver
