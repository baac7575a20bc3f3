// What has been tried from a portfolio on one module or function, as its scorer's input. Training
// and use both go through this.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/policy.h"

namespace passgym::models {

// A gain is the logarithm of a reference cost over a cost. A failure, or anything worse, has this.
inline constexpr double kWorstGain = -0.5;

double GainOf(double reference, double cost, double worst = kWorstGain);

class Attempts {
 public:
  Attempts(std::span<const float> features, size_t plans);

  static size_t InputSize(size_t features, size_t plans) { return features + 2 * plans + 1; }

  void Note(size_t plan, double gain);

  // The plan with the highest score among those not yet tried.
  std::optional<size_t> Next(const Scorer& scorer) const;

  bool HasTried(size_t plan) const { return input_[features_ + plan] != 0; }

  // The features; 1 for each plan that was tried; how far each fell behind the best; the best.
  const std::vector<float>& input() const { return input_; }

 private:
  size_t features_;
  std::vector<float> input_;
  std::vector<double> gains_;
  double best_ = kWorstGain;
};

}  // namespace passgym::models
