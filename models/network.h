// A multilayer perceptron, run with Eigen.
#pragma once

#include <span>
#include <vector>

#include "models/policy.h"

namespace passgym::models {

// Centres and scales the first inputs, and keeps them within five deviations. The rest pass.
struct Normalisation {
  std::vector<float> mean;
  std::vector<float> scale;

  static Normalisation Of(std::span<const std::vector<float>> rows);

  std::vector<float> Apply(std::span<const float> input) const;
};

struct Layer {
  enum class Activation { kNone, kRelu, kTanh };  // The numbers are stored.

  std::vector<float> weights;  // A row for each output.
  std::vector<float> biases;
  Activation activation = Activation::kNone;

  size_t outputs() const { return biases.size(); }
  size_t inputs() const { return weights.size() / outputs(); }
};

class Network final : public Scorer {
 public:
  // Throws InputError unless the layers fit together and every number is finite.
  Network(Normalisation normalisation, std::vector<Layer> layers);

  std::vector<float> Scores(std::span<const float> input) const override;
  size_t inputs() const override { return layers_.front().inputs(); }
  size_t outputs() const override { return layers_.back().outputs(); }

  const Normalisation& normalisation() const { return normalisation_; }
  const std::vector<Layer>& layers() const { return layers_; }

 private:
  Normalisation normalisation_;
  std::vector<Layer> layers_;
};

// Throws InputError.
void CheckFinite(std::span<const float> numbers);

}  // namespace passgym::models
