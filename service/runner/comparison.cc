#include "service/runner/comparison.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <format>

#include "service/api/tolerance.h"
#include "service/runner/scalars.h"

namespace passgym::service {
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
std::string Difference(std::string_view got, const CallData::Result& wanted,
                       std::optional<double> allowed) {
  constexpr size_t kWidth = sizeof(Number);
  for (size_t i = 0; i < got.size() / kWidth; ++i) {
    if (got.substr(i * kWidth, kWidth) == wanted.bytes.substr(i * kWidth, kWidth)) continue;
    const auto ours = At<Number>(got, i);
    const auto theirs = At<Number>(wanted.bytes, i);
    if constexpr (std::is_floating_point_v<Number>) {
      if (allowed && IsClose(ours, theirs, *allowed)) continue;
    }
    return std::format("{} is {}, but the baseline's is {}",
                       wanted.name.empty() ? "the result" : std::format("{}[{}]", wanted.name, i),
                       +ours, +theirs);
  }
  return "";
}

}  // namespace

KernelResults::KernelResults(const CallData& data) {
  for (const CallData::Result& result : data.View()) {
    results_.push_back({result.type, std::string(result.bytes)});
  }
}

std::vector<double> KernelResults::Magnitudes() const {
  std::vector<double> magnitudes;
  magnitudes.reserve(results_.size());
  for (const Kept& result : results_) magnitudes.push_back(Magnitude(result.type, result.bytes));
  return magnitudes;
}

std::string KernelResults::FirstDifference(const CallData& baseline,
                                           std::optional<double> tolerance,
                                           std::span<const double> magnitudes) const {
  const std::vector<CallData::Result> all = baseline.View();
  for (size_t i = 0; i < all.size(); ++i) {
    const CallData::Result& wanted = all[i];
    if (results_[i].bytes == wanted.bytes) continue;
    std::optional<double> allowed;
    if (tolerance) {
      const double elsewhere = magnitudes.empty() ? 0 : magnitudes[i];
      allowed = *tolerance * std::max(Magnitude(wanted.type, wanted.bytes), elsewhere);
    }
    std::string difference = WithType(wanted.type, [&]<typename Number>(Number /*zero*/) {
      return Difference<Number>(results_[i].bytes, wanted, allowed);
    });
    if (!difference.empty()) return difference;
  }
  return "";
}

}  // namespace passgym::service
