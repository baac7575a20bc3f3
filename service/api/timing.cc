#include "service/api/timing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace passgym::service {
namespace {

// The 97.5th percentile of Student's t. Past the table, the formula is right to within 0.01.
double StudentT(size_t degrees) {
  constexpr std::array kTable = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
  return degrees <= kTable.size() ? kTable.at(degrees - 1)
                                  : 1.96 + 2.4 / (static_cast<double>(degrees) - 1);
}

Speedup Estimate(const std::vector<Pair>& rounds) {
  Speedup speedup{GeometricMeanOf(rounds), 0, std::numeric_limits<double>::infinity()};
  if (rounds.size() < 2) return speedup;
  double squares = 0;
  for (const Pair& round : rounds) {
    squares += std::pow(std::log(round.baseline / round.candidate / speedup.value()), 2);
  }
  const auto count = static_cast<double>(rounds.size());
  const double margin =
      std::exp(StudentT(rounds.size() - 1) * std::sqrt(squares / (count - 1) / count));
  speedup.low = speedup.value() / margin;
  speedup.high = speedup.value() * margin;
  return speedup;
}

}  // namespace

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return std::sqrt(values[(values.size() - 1) / 2] * values[values.size() / 2]);
}

double GeometricMean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

Pair MedianOf(const std::vector<Pair>& pairs) {
  std::vector<double> baselines(pairs.size());
  std::vector<double> ratios(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    baselines[i] = pairs[i].baseline;
    ratios[i] = pairs[i].candidate / pairs[i].baseline;
  }
  const double baseline = Median(baselines);
  return {baseline, baseline * Median(ratios)};
}

Pair GeometricMeanOf(const std::vector<Pair>& pairs) {
  Pair logs;
  for (const Pair& pair : pairs) {
    logs.baseline += std::log(pair.baseline);
    logs.candidate += std::log(pair.candidate);
  }
  const auto count = static_cast<double>(pairs.size());
  return {std::exp(logs.baseline / count), std::exp(logs.candidate / count)};
}

Speedup Timing::Overall() const {
  std::vector<Pair> means(rounds.size());
  std::ranges::transform(rounds, means.begin(), GeometricMeanOf);
  return Estimate(means);
}

Speedup Timing::OfCase(size_t index) const {
  std::vector<Pair> pairs(rounds.size());
  std::ranges::transform(rounds, pairs.begin(), [&](const Round& round) { return round[index]; });
  return Estimate(pairs);
}

}  // namespace passgym::service
