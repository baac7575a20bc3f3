// SplitMix64. Unlike the distributions of <random>, it gives the same numbers with every standard
// library, so a seed names the same kernel and the same search everywhere.
#pragma once

#include <cstdint>
#include <iterator>
#include <numeric>
#include <span>
#include <utility>

namespace passgym::base {

class Rng {
 public:
  explicit Rng(uint64_t state) : state_(state) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // In [0, bound). `bound` is positive.
  uint64_t Below(uint64_t bound) { return Next() % bound; }

  // In [low, high].
  int Between(int low, int high) { return low + static_cast<int>(Below(high - low + 1)); }

  // In [0, 1).
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }

  bool Chance(double probability) { return Uniform() < probability; }

  // An index, in proportion to its weight. At least one is above 0.
  size_t Weighted(std::span<const double> weights) {
    double left = Uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
    size_t drawn = 0;
    for (size_t i = 0; i < weights.size() && left >= 0; ++i) {
      if (weights[i] > 0) drawn = i;
      left -= weights[i];
    }
    return drawn;
  }

  template <typename Range>
  auto Pick(const Range& range) {
    return *std::next(std::begin(range), Below(std::size(range)));
  }

  template <typename Range>
  void Shuffle(Range& range) {
    for (size_t i = std::size(range); i > 1; --i) std::swap(range[i - 1], range[Below(i)]);
  }

  // `Rng(state())` continues this sequence.
  uint64_t state() const { return state_; }

 private:
  uint64_t state_;
};

}  // namespace passgym::base
