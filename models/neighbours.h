// A rival for a ranking network. It scores a plan by what it adds, over those already tried, on
// the training examples with the nearest features.
#pragma once

#include <span>
#include <vector>

#include "models/network.h"

namespace passgym::models {

class Neighbours final : public Scorer {
 public:
  // `features`, normalised, and `gains` have a row for each example. Throws InputError.
  Neighbours(Normalisation normalisation, std::vector<float> features, std::vector<float> gains,
             size_t count);

  std::vector<float> Scores(std::span<const float> input) const override;
  // The places in the table of the `count` examples that are most like the input.
  std::vector<size_t> Nearest(std::span<const float> input) const;

  size_t inputs() const override;
  size_t outputs() const override { return gains_.size() / examples(); }

  const Normalisation& normalisation() const { return normalisation_; }
  const std::vector<float>& features() const { return features_; }
  const std::vector<float>& gains() const { return gains_; }
  size_t count() const { return count_; }

 private:
  size_t width() const { return normalisation_.mean.size(); }
  size_t examples() const { return features_.size() / width(); }

  Normalisation normalisation_;
  std::vector<float> features_;
  std::vector<float> gains_;
  size_t count_;
};

}  // namespace passgym::models
