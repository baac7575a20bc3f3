// Bayesian ridge regression of log cost on a pipeline's features: how often it has each action,
// whether ahead of the baseline (or its last stage) or after it, and which actions follow one
// another.
//
// It is fitted to the differences between candidates and their parents, which cancels whatever a
// linear model cannot say about the parent. Learning and predicting take the same time however many
// trials there have been.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include "search/evaluator.h"

namespace passgym {

class CostModel {
 public:
  // Of the change in log cost, on a scale that flattens large ones. Below 0 is a gain.
  struct Prediction {
    double mean;
    double deviation;
  };

  explicit CostModel(const Evaluator& evaluator);

  Prediction Predict(const Candidate& parent, const Candidate& child) const;

  // `cost` is the child's, and may be kRejected.
  void Learn(const Trial& parent, const Candidate& child, double cost);

 private:
  using Features = Eigen::SparseVector<double>;

  Features Change(const Candidate& parent, const Candidate& child) const;
  Eigen::VectorXd FeaturesOf(const Candidate& candidate) const;

  const Evaluator& evaluator_;
  Eigen::VectorXd weights_;
  Eigen::MatrixXd covariance_;
};

}  // namespace passgym
