#include "tools/track/metrics.h"

#include <cmath>
#include <format>

#include "base/text.h"

namespace passgym::track {

size_t Metric::index() const { return this - kMetrics.data(); }

bool Metric::Compares(const Build& one, const Build& other) const {
  // Models change between major versions.
  return source != kModelled ||
         (one.cpu == other.cpu &&
          base::Split(one.analyser + ".", '.')[0] == base::Split(other.analyser + ".", '.')[0]);
}

std::string Metric::Text(double value) const {
  if (source == kMeasured) return std::format("{:.3g}", value);
  const bool is_whole = value == std::floor(value) && name != "cycles" && name != "throughput";
  return std::format("{:.{}f}", value, is_whole ? 0 : 2);
}

report::TextTable::Cell Metric::Cell(std::optional<double> value) const {
  return {value ? Text(*value) : "", value};
}

report::TextTable::Cell RatioCell(double ratio) { return {std::format("{:.2f}x", ratio), ratio}; }

const Metric& FindMetric(std::string_view name) {
  return base::FindByName(kMetrics, name, "metric");
}

}  // namespace passgym::track
