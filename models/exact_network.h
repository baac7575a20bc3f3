// A network whose weights and values lie on a grid, so that no sum is ever rounded. Its outputs are
// then the same in any order of summing, and so on any processor.
#pragma once

#include <span>
#include <vector>

#include "models/network.h"

namespace passgym::models {

class ExactNetwork {
 public:
  static constexpr size_t kMostInputs = 4096;  // Of a layer.

  // Throws InputError if a layer is too wide, or has tanh.
  explicit ExactNetwork(const Network& network);

  std::vector<double> Outputs(std::span<const float> input) const;

 private:
  struct ExactLayer {
    std::vector<double> weights;
    std::vector<double> biases;
    bool has_relu;
  };

  Normalisation normalisation_;
  std::vector<ExactLayer> layers_;
};

}  // namespace passgym::models
