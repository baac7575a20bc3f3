// Resident memory of client and service over a long run of random steps on generated kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace passgym::benchmarks {

struct MemoryOptions {
  int steps = 1'000'000;
  std::string objective = "instcount";
  std::string actions = "passes";
  int64_t cache_mb = 2;  // Small, so that it is full before the warm-up ends.
  uint64_t seed = 0;
  std::function<void(double fraction_done)> on_progress;
};

// Code and other mapped files are left out.
struct MemorySample {
  int steps = 0;
  size_t client_bytes = 0;
  size_t service_bytes = 0;
};

struct MemoryReport {
  std::string llvm;
  int kernels = 0;
  int new_steps = 0;  // That took an action in a state for the first time.
  int failed_steps = 0;
  int64_t service_starts = 0;         // Each after the first has wiped the service's memory.
  std::vector<MemorySample> samples;  // A hundred, evenly spaced.
  MemorySample warm;                  // Medians over the third tenth of the run,
  MemorySample end;                   // and over the last.

  // Of `end` to `warm`.
  double Ratio(size_t MemorySample::* bytes) const;

  std::string ToJson() const;
};

MemoryReport BenchmarkMemory(const MemoryOptions& options);

}  // namespace passgym::benchmarks
