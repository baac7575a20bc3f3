// Times the same random episodes through passgym, through bare LLVM, and through `opt` processes.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace passgym::benchmarks {

struct SpeedOptions {
  std::vector<std::string> programs;  // If empty, one kernel of each family.
  std::vector<std::string> flags;
  std::string actions = "default";
  int episodes = 3;  // For each program.
  uint64_t seed = 0;
  std::string python;  // An interpreter that can import passgym. If empty, Python is left out.
  std::function<void(double fraction_done)> on_progress;
};

struct SpeedRow {
  std::string name;
  std::string description;
  // Over the programs, geometric means of each one's mean.
  double seconds_per_step = 0;
  double speedup_over_opt = 0;
  double time_over_floor = 0;
  std::vector<double> seconds_per_step_by_program;
};

struct SpeedReport {
  std::vector<std::string> programs;
  int steps_per_program = 0;
  std::string llvm;
  std::vector<SpeedRow> rows;

  std::string ToJson() const;
};

SpeedReport BenchmarkSpeed(const SpeedOptions& options);

}  // namespace passgym::benchmarks
