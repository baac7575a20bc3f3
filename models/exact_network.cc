#include "models/exact_network.h"

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>

#include "base/errors.h"

namespace passgym::models {
namespace {

// Each has 20 bits. So a product has 40, and a sum of kMostInputs fits a double's 53.
constexpr double kWeightStep = 0x1p-14;
constexpr double kValueStep = 0x1p-10;
constexpr double kMostSteps = 0x1p20;

double OnGrid(double value, double step) {
  const double steps = std::clamp(value / step, -kMostSteps, kMostSteps);
  return static_cast<int32_t>(steps + (steps < 0 ? -0.5 : 0.5)) * step;
}

std::vector<double> AllOnGrid(std::span<const float> values, double step) {
  std::vector<double> rounded(values.size());
  std::ranges::transform(values, rounded.begin(), [=](float value) { return OnGrid(value, step); });
  return rounded;
}

}  // namespace

ExactNetwork::ExactNetwork(const Network& network) : normalisation_(network.normalisation()) {
  for (const Layer& layer : network.layers()) {
    if (layer.inputs() > kMostInputs || layer.activation == Layer::Activation::kTanh)
      throw base::InputError("a predictor's layers have at most 4,096 inputs, and no tanh");
    layers_.push_back({AllOnGrid(layer.weights, kWeightStep), AllOnGrid(layer.biases, kWeightStep),
                       layer.activation == Layer::Activation::kRelu});
  }
}

std::vector<double> ExactNetwork::Outputs(std::span<const float> input) const {
  using Column = Eigen::Map<Eigen::VectorXd>;
  using Rows =
      Eigen::Map<const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;
  std::vector<double> values = AllOnGrid(normalisation_.Apply(input), kValueStep);
  for (const ExactLayer& layer : layers_) {
    std::vector<double> next = layer.biases;
    Column(next.data(), std::ssize(next)).noalias() +=
        Rows(layer.weights.data(), std::ssize(next), std::ssize(values)) *
        Column(values.data(), std::ssize(values));
    for (double& value : next)
      value = OnGrid(layer.has_relu ? std::max(value, 0.0) : value, kValueStep);
    values = std::move(next);
  }
  return values;
}

}  // namespace passgym::models
