#include "models/attempts.h"

#include <algorithm>
#include <cmath>

namespace passgym::models {
namespace {

// Linear for gains of a few per cent, and logarithmic for a kernel that is ten times as fast.
float Squashed(double gain) { return static_cast<float>(std::asinh(gain / 0.02) / 2); }

}  // namespace

double GainOf(double reference, double cost, double worst) {
  return reference > 0 && cost > 0 ? std::max(std::log(reference / cost), worst) : 0;
}

Attempts::Attempts(std::span<const float> features, size_t plans)
    : features_(features.size()), input_(features.begin(), features.end()), gains_(plans) {
  input_.resize(InputSize(features_, plans));
}

void Attempts::Note(size_t plan, double gain) {
  gains_[plan] = gain;
  best_ = std::max(best_, gain);
  input_[features_ + plan] = 1;
  for (size_t i = 0; i < gains_.size(); ++i) {
    if (HasTried(i)) input_[features_ + gains_.size() + i] = Squashed(gains_[i] - best_);
  }
  input_.back() = Squashed(best_);
}

std::optional<size_t> Attempts::Next(const Scorer& scorer) const {
  const std::vector<float> scores = scorer.Scores(input_);
  std::optional<size_t> next;
  for (size_t i = 0; i < gains_.size(); ++i) {
    if (!HasTried(i) && (!next || scores[i] > scores[*next])) next = i;
  }
  return next;
}

}  // namespace passgym::models
