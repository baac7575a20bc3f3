// What is stored of each function. Less is better in all.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "report/table.h"
#include "tools/track/build.h"

namespace passgym::track {

struct Metric {
  enum Source { kCounted, kModelled, kMeasured };

  std::string_view name;  // Also its column in the store.
  Source source;

  size_t index() const;

  // False if the two builds' figures come from different models.
  bool Compares(const Build& one, const Build& other) const;

  std::string Text(double value) const;
  report::TextTable::Cell Cell(std::optional<double> value) const;
};

inline constexpr auto kMetrics = std::to_array<Metric>({{"bytes", Metric::kCounted},
                                                        {"instructions", Metric::kCounted},
                                                        {"uops", Metric::kModelled},
                                                        {"throughput", Metric::kModelled},
                                                        {"latency", Metric::kModelled},
                                                        {"cycles", Metric::kModelled},
                                                        {"seconds", Metric::kMeasured}});

// In the order of kMetrics.
using Figures = std::array<std::optional<double>, kMetrics.size()>;

report::TextTable::Cell RatioCell(double ratio);

// Throws InputError.
const Metric& FindMetric(std::string_view name);

}  // namespace passgym::track
