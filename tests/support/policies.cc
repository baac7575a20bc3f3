#include "tests/support/policies.h"

#include "models/attempts.h"
#include "models/network.h"
#include "models/predictor.h"
#include "search/feature_extractor.h"

namespace passgym::test {
namespace {

std::shared_ptr<const Scorer> Descending(size_t inputs, size_t outputs) {
  Layer layer{.weights = std::vector<float>(inputs * outputs)};
  while (layer.biases.size() < outputs)
    layer.biases.push_back(-static_cast<float>(layer.biases.size()));
  return std::make_shared<Network>(Normalisation(), std::vector{layer});
}

std::shared_ptr<Policy> Named(const std::string& objective, decltype(Policy::body) body) {
  return std::make_shared<Policy>(Policy{
      "mine", objective, Service().LlvmVersion(), {"nothing"}, "written out", std::move(body)});
}

// Ranks its plans in the order given.
Portfolio InOrder(const std::vector<plan::Plan>& plans) {
  if (plans.empty()) return {};
  return {plans, Descending(Attempts::InputSize(kFeatureCount, plans.size()), plans.size())};
}

}  // namespace

plan::Plan Steps(const std::vector<std::string>& steps, const std::vector<std::string>& options) {
  plan::Plan plan{steps};
  for (const std::string& option : options) plan.Add({}, {option});
  return plan;
}

std::shared_ptr<Policy> RankingPolicy(const std::vector<plan::Plan>& modules,
                                      const std::vector<plan::Plan>& functions,
                                      const std::string& objective) {
  return Named(objective, Ranking{InOrder(modules), InOrder(functions)});
}

std::shared_ptr<Policy> PredictingPolicy(const std::vector<FixedGain>& gains,
                                         std::string_view start) {
  Predictor predictor{.start = plan::ParseChoices(start)};
  for (const models::SiteRole role : kSiteRoles) {
    Predictor::Part& part = predictor[role];
    Layer layer;
    std::vector<float> losses;
    for (const auto& [choice, mean, upside] : gains) {
      if (RoleOf(plan::Choice{choice}) != role) continue;
      part.choices.push_back({choice});
      const float gain = std::max({upside, mean, 0.0F});
      layer.biases.push_back(std::log2(std::max(gain, 1e-6F)));
      losses.push_back(std::log2(std::max(gain - mean, 1e-6F)));
    }
    if (part.choices.empty()) continue;
    std::ranges::copy(losses, std::back_inserter(layer.biases));
    const std::vector<float> zeros(FeatureCountOf(role));
    layer.weights.resize((zeros.size() + part.choices.size()) * layer.biases.size());
    part.network = std::make_shared<Network>(Normalisation{zeros, zeros}, std::vector{layer});
  }
  return Named("size", predictor);
}

std::shared_ptr<Policy> SteppingPolicy(const std::vector<std::string>& actions, int horizon) {
  std::vector<plan::Action> named;
  named.reserve(actions.size());
  for (const std::string& passes : actions) named.push_back({passes, passes});
  return Named(
      "instcount",
      Stepping{
          named, {"action_histogram"}, horizon, false, Descending(actions.size(), actions.size())});
}

}  // namespace passgym::test
