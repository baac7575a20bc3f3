// How the time and memory of a step grow with the module, in passgym and in bare LLVM.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace passgym::benchmarks {

struct ScaleOptions {
  std::vector<int> sizes = {5'000, 10'000, 20'000, 50'000};  // In instructions, roughly.
  std::string actions = "default";
  int episodes = 2;  // The same ones on every module.
  uint64_t seed = 0;
  std::function<void(double fraction_done)> on_progress;
};

// Memory is the peak above that on the smallest module that can be generated.
struct ScaleFigures {
  double seconds_per_step = 0;
  double floor_seconds_per_step = 0;
  double bytes = 0;
  double floor_bytes = 0;
};

struct ScaleSeries {
  struct Point {
    int64_t instructions = 0;
    ScaleFigures figures;
  };

  std::string name;  // Of the way that the module grows.
  std::vector<Point> points;
  ScaleFigures exponents;  // 1 is linear. NaN if a figure is not above 0.
};

struct ScaleReport {
  std::string llvm;
  int steps_per_module = 0;
  std::vector<ScaleSeries> series;

  std::string ToJson() const;
};

ScaleReport BenchmarkScale(const ScaleOptions& options);

}  // namespace passgym::benchmarks
