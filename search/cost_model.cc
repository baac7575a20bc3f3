#include "search/cost_model.h"

#include <algorithm>
#include <cmath>

#include "search/edits.h"

namespace passgym {
namespace {

enum Kind { kCount, kAhead, kAfter, kKinds };

// Pairs share their slots, and so do actions if there are very many.
constexpr int kActionSlots = 160;
constexpr int kPairSlots = 160;
constexpr int kFeatures = kKinds * kActionSlots + kPairSlots;

// Every weight has a prior of N(0, 1), so a feature's size says how much it is expected to matter.
constexpr double kCountSize = 0.3;
constexpr double kSideSize = 0.7;
constexpr double kPairSize = 0.15;
constexpr double kNoiseVariance = 0.7;

// What an action does changes as the search moves on, so each trial fades the earlier ones.
constexpr double kRetention = 0.998;

constexpr double kTypicalChange = 0.01;
constexpr double kLargestTarget = 3;

// A few edits change the cost a hundred times as much as the rest, and would drown them.
double Target(double parent_cost, double cost) {
  if (cost == parent_cost) return 0;  // Both may be 0.
  const double change = std::log(cost / parent_cost);
  return std::clamp(std::asinh(change / kTypicalChange), -kLargestTarget, kLargestTarget);
}

}  // namespace

CostModel::CostModel(const Evaluator& evaluator)
    : evaluator_(evaluator),
      weights_(Eigen::VectorXd::Zero(kFeatures)),
      covariance_(Eigen::MatrixXd::Identity(kFeatures, kFeatures)) {}

CostModel::Prediction CostModel::Predict(const Candidate& parent, const Candidate& child) const {
  const Features change = Change(parent, child);
  double variance = 0;
  for (Features::InnerIterator feature(change); feature; ++feature) {
    variance += feature.value() * change.dot(covariance_.col(feature.index()));
  }
  return {change.dot(weights_), std::sqrt(std::max(variance, 0.0))};
}

// The posterior after one more observation, as in a Kalman filter.
void CostModel::Learn(const Trial& parent, const Candidate& child, double cost) {
  const Features change = Change(parent.effective, child);
  const Eigen::VectorXd spread = covariance_ * change;
  const double variance = change.dot(spread) + kNoiseVariance;
  weights_ += spread * ((Target(parent.cost, cost) - change.dot(weights_)) / variance);
  weights_ *= std::sqrt(kRetention);
  const Eigen::VectorXd learnt = spread / std::sqrt(variance);
  covariance_ = kRetention * (covariance_ - learnt.lazyProduct(learnt.transpose()));
  covariance_.diagonal().array() += 1 - kRetention;
}

CostModel::Features CostModel::Change(const Candidate& parent, const Candidate& child) const {
  return (FeaturesOf(child) - FeaturesOf(parent)).sparseView();
}

Eigen::VectorXd CostModel::FeaturesOf(const Candidate& candidate) const {
  Eigen::VectorXd features = Eigen::VectorXd::Zero(kFeatures);
  const auto is_from_baseline = [&](int action) { return IsFromBaseline(action, evaluator_); };
  auto baselines_to_come = std::ranges::count_if(candidate, is_from_baseline);
  uint64_t previous = 0;
  for (const int action : candidate) {
    const int slot = kKinds * (action % kActionSlots);
    if (is_from_baseline(action)) --baselines_to_come;
    features[slot + kCount] += kCountSize;
    features[slot + (baselines_to_come > 0 ? kAhead : kAfter)] = kSideSize;
    const int pair = Rng(previous << 32 | action).Between(0, kPairSlots - 1);
    features[kKinds * kActionSlots + pair] = kPairSize;
    previous = action + 1;
  }
  return features;
}

}  // namespace passgym
