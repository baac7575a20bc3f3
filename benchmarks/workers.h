// Times the same random steps on a vector environment with one worker and with several.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace passgym::benchmarks {

struct WorkersOptions {
  std::vector<std::string> programs;  // If empty, one kernel of each family.
  std::vector<std::string> flags;
  std::string objective = "instcount";
  std::string actions = "default";
  int environments = 64;       // They take the programs in turn.
  std::optional<int> workers;  // By default, as many as there are cores to run on.
  int repeats = 3;
  uint64_t seed = 0;
  std::function<void(double fraction_done)> on_progress;
};

struct WorkersRow {
  int workers = 0;
  double steps_per_second = 0;  // Over all repeats.
  double busy_fraction = 0;     // Of the workers' time. They idle while a batch's last steps end.
  std::vector<double> seconds_by_repeat;
};

struct WorkersReport {
  std::vector<std::string> programs;
  std::string objective;
  int environments = 0;
  int steps_per_repeat = 0;
  int cores = 0;
  std::string llvm;
  WorkersRow one;
  WorkersRow several;

  double ratio() const { return several.steps_per_second / one.steps_per_second; }
  std::string ToJson() const;
};

// A repeat is one episode in each environment, with new processes and empty caches. Loading the
// programs and pricing their baselines is not timed.
WorkersReport BenchmarkWorkers(const WorkersOptions& options);

}  // namespace passgym::benchmarks
