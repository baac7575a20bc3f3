// A Bayesian linear model of whether a move pays: 1 for a gain, 0 for no change and -1 for a loss.
// Its features are the move's choices by name, in their slots, and at their function. Each weight
// has a Gaussian of its own, which is updated as in a Kalman filter.
#pragma once

#include <map>
#include <set>
#include <string>

#include "search/move.h"

namespace passgym::search {

class GainModel {
 public:
  struct Prediction {
    double mean = 0;
    double deviation = 0;
  };

  Prediction Predict(const Move& move) const;
  void Learn(const Move& move, double gain);

 private:
  struct Weight {
    double mean;
    double variance;
  };

  Weight WeightFor(const std::string& feature) const;

  std::map<std::string, Weight> weights_;
};

}  // namespace passgym::search
