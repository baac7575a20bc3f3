#include "search/gain_model.h"

#include <cmath>

#include "search/hyperparameters.h"

namespace passgym::search {
namespace {

std::set<std::string> FeaturesOfMove(const Move& move) {
  std::set<std::string> features;
  for (const auto& [site, choice, removes] : move.edits) {
    const std::string name = (removes != choice.is_negated ? "without " : "with ") + choice.name;
    features.insert({name, name + " in " + choice.slot, name + " at " + move.function});
  }
  return features;
}

}  // namespace

GainModel::Weight GainModel::WeightFor(const std::string& feature) const {
  const auto found = weights_.find(feature);
  return found != weights_.end() ? found->second
                                 : Weight{0, Hyperparameter("surrogate.prior_variance")};
}

GainModel::Prediction GainModel::Predict(const Move& move) const {
  Weight sum{};
  for (const std::string& feature : FeaturesOfMove(move)) {
    const auto [mean, variance] = WeightFor(feature);
    sum.mean += mean;
    sum.variance += variance;
  }
  return {sum.mean, std::sqrt(sum.variance)};
}

void GainModel::Learn(const Move& move, double gain) {
  const auto [mean, deviation] = Predict(move);
  const double variance = deviation * deviation + Hyperparameter("surrogate.noise_variance");
  const double error = (gain == 0 ? 0 : std::copysign(1.0, gain)) - mean;
  for (const std::string& feature : variance > 0 ? FeaturesOfMove(move) : std::set<std::string>()) {
    const Weight weight = WeightFor(feature);
    const double share = weight.variance / variance;
    weights_[feature] = {weight.mean + share * error, weight.variance * (1 - share)};
  }
}

}  // namespace passgym::search
