#include "models/network.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include "base/errors.h"

namespace passgym::models {
namespace {

using Vector = Eigen::Map<const Eigen::VectorXf>;
using Matrix =
    Eigen::Map<const Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

constexpr float kMostDeviations = 5;
// A feature that training hardly saw vary is not blown up.
constexpr float kLeastDeviation = 0.05F;

Vector Mapped(std::span<const float> numbers) { return {numbers.data(), std::ssize(numbers)}; }

}  // namespace

void CheckFinite(std::span<const float> numbers) {
  if (!Mapped(numbers).allFinite()) throw base::InputError("a weight is not a finite number");
}

Normalisation Normalisation::Of(std::span<const std::vector<float>> rows) {
  Eigen::ArrayXXf table(std::ssize(rows.front()), std::ssize(rows));
  for (Eigen::Index i = 0; i < table.cols(); ++i) table.col(i) = Mapped(rows[i]);
  const Eigen::ArrayXf mean = table.rowwise().mean();
  const Eigen::ArrayXf scale =
      (table.colwise() - mean).square().rowwise().mean().sqrt().max(kLeastDeviation).inverse();
  return {{mean.begin(), mean.end()}, {scale.begin(), scale.end()}};
}

std::vector<float> Normalisation::Apply(std::span<const float> input) const {
  std::vector<float> values(input.begin(), input.end());
  for (size_t i = 0; i < mean.size(); ++i)
    values[i] = std::clamp((values[i] - mean[i]) * scale[i], -kMostDeviations, kMostDeviations);
  return values;
}

Network::Network(Normalisation normalisation, std::vector<Layer> layers)
    : normalisation_(std::move(normalisation)), layers_(std::move(layers)) {
  if (layers_.empty()) throw base::InputError("the network has no layer");
  for (size_t i = 0; i < layers_.size(); ++i) {
    const Layer& layer = layers_[i];
    if (layer.biases.empty() || layer.weights.empty() ||
        layer.weights.size() % layer.outputs() != 0 ||
        layer.activation > Layer::Activation::kTanh ||
        layer.activation < Layer::Activation::kNone) {
      throw base::InputError(std::format("layer {} is malformed", i + 1));
    }
    if (i > 0 && layer.inputs() != layers_[i - 1].outputs()) {
      throw base::InputError(std::format("layer {} takes {} values, but gets {}", i + 1,
                                         layer.inputs(), layers_[i - 1].outputs()));
    }
    CheckFinite(layer.weights);
    CheckFinite(layer.biases);
  }
  if (normalisation_.mean.size() != normalisation_.scale.size() ||
      normalisation_.mean.size() > inputs()) {
    throw base::InputError("the normalisation does not fit the network");
  }
  CheckFinite(normalisation_.mean);
  CheckFinite(normalisation_.scale);
}

std::vector<float> Network::Scores(std::span<const float> input) const {
  Eigen::VectorXf values = Mapped(normalisation_.Apply(input));
  for (const Layer& layer : layers_) {
    values = Matrix(layer.weights.data(), std::ssize(layer.biases), values.size()) * values +
             Mapped(layer.biases);
    if (layer.activation == Layer::Activation::kRelu) values = values.cwiseMax(0);
    if (layer.activation == Layer::Activation::kTanh) values = values.array().tanh();
  }
  return {values.begin(), values.end()};
}

}  // namespace passgym::models
