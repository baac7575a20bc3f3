#include "service/runner/comparison.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <format>

#include "service/api/tolerance.h"
#include "service/runner/scalars.h"

namespace passgym {
namespace {

template <typename Number>
Number At(std::string_view bytes, size_t index) {
  Number value{};
  std::memcpy(&value, bytes.data() + index * sizeof value, sizeof value);
  return value;
}

double Magnitude(ScalarType type, std::string_view bytes) {
  return WithType(type, [&]<typename Number>(Number /*zero*/) {
    double largest = 0;
    for (size_t i = 0; i < bytes.size() / sizeof(Number); ++i) {
      const auto value = static_cast<double>(At<Number>(bytes, i));
      if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
    }
    return largest;
  });
}

template <typename Number>
std::string Difference(const CallData::Result& got, std::string_view wanted,
                       std::optional<double> allowed) {
  constexpr size_t kWidth = sizeof(Number);
  for (size_t i = 0; i < wanted.size() / kWidth; ++i) {
    if (got.bytes.substr(i * kWidth, kWidth) == wanted.substr(i * kWidth, kWidth)) continue;
    const auto ours = At<Number>(got.bytes, i);
    const auto theirs = At<Number>(wanted, i);
    if constexpr (std::is_floating_point_v<Number>) {
      if (allowed && IsClose(ours, theirs, *allowed)) continue;
    }
    return std::format("{} is {}, but the baseline's is {}",
                       got.name.empty() ? "the result" : std::format("{}[{}]", got.name, i), +ours,
                       +theirs);
  }
  return "";
}

}  // namespace

Expectation::Expectation(const CallData& data) {
  for (const CallData::Result& result : data.Results()) {
    results_.push_back({result.type, std::string(result.bytes)});
  }
}

std::vector<double> Expectation::Magnitudes() const {
  std::vector<double> magnitudes;
  magnitudes.reserve(results_.size());
  for (const Kept& result : results_) magnitudes.push_back(Magnitude(result.type, result.bytes));
  return magnitudes;
}

std::string Expectation::FirstDifference(const CallData& data, std::optional<double> tolerance,
                                         std::span<const double> magnitudes) const {
  const std::vector<CallData::Result> results = data.Results();
  for (size_t i = 0; i < results.size(); ++i) {
    const Kept& wanted = results_[i];
    if (results[i].bytes == wanted.bytes) continue;
    std::optional<double> allowed;
    if (tolerance) {
      const double elsewhere = magnitudes.empty() ? 0 : magnitudes[i];
      allowed = *tolerance * std::max(Magnitude(wanted.type, wanted.bytes), elsewhere);
    }
    std::string difference = WithType(wanted.type, [&]<typename Number>(Number /*zero*/) {
      return Difference<Number>(results[i], wanted.bytes, allowed);
    });
    if (!difference.empty()) return difference;
  }
  return "";
}

}  // namespace passgym
