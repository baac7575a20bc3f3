#include "models/neighbours.h"

#include <Eigen/Core>
#include <algorithm>
#include <numeric>
#include <utility>

#include "base/errors.h"
#include "models/attempts.h"

namespace passgym::models {
namespace {

// Decides among plans that add nothing.
constexpr float kWeightOfMeanGain = 1e-3F;

}  // namespace

Neighbours::Neighbours(Normalisation normalisation, std::vector<float> features,
                       std::vector<float> gains, size_t count)
    : normalisation_(std::move(normalisation)),
      features_(std::move(features)),
      gains_(std::move(gains)),
      count_(count) {
  if (width() == 0 || normalisation_.scale.size() != width() || features_.size() % width() != 0 ||
      count_ == 0 || gains_.empty() || count_ > examples() || gains_.size() % examples() != 0) {
    throw base::InputError("the table of neighbours is malformed");
  }
  for (const auto* numbers : {&normalisation_.mean, &normalisation_.scale, &features_, &gains_})
    CheckFinite(*numbers);
}

size_t Neighbours::inputs() const { return Attempts::InputSize(width(), outputs()); }

std::vector<size_t> Neighbours::Nearest(std::span<const float> input) const {
  const std::vector<float> normalised = normalisation_.Apply(input);
  const auto rows = static_cast<Eigen::Index>(width());
  const Eigen::Map<const Eigen::MatrixXf> table(features_.data(), rows,
                                                static_cast<Eigen::Index>(examples()));
  const Eigen::RowVectorXf distances =
      (table.colwise() - Eigen::Map<const Eigen::VectorXf>(normalised.data(), rows))
          .colwise()
          .squaredNorm();
  std::vector<size_t> order(examples());
  std::iota(order.begin(), order.end(), 0);
  const auto end = order.begin() + static_cast<ptrdiff_t>(count_);
  std::ranges::partial_sort(order, end, {}, [&](size_t example) {
    return std::pair(distances[static_cast<Eigen::Index>(example)], example);
  });
  return {order.begin(), end};
}

std::vector<float> Neighbours::Scores(std::span<const float> input) const {
  const std::span<const float> tried = input.subspan(width(), outputs());
  std::vector<float> scores(outputs());
  for (const size_t example : Nearest(input)) {
    const std::span<const float> gains = std::span(gains_).subspan(example * outputs(), outputs());
    auto best = static_cast<float>(kWorstGain);
    for (size_t i = 0; i < outputs(); ++i) {
      if (tried[i] != 0) best = std::max(best, gains[i]);
    }
    for (size_t i = 0; i < outputs(); ++i)
      scores[i] += std::max(gains[i] - best, 0.0F) + kWeightOfMeanGain * gains[i];
  }
  return scores;
}

}  // namespace passgym::models
