#include "tests/support/policies.h"

#include "models/attempts.h"
#include "models/network.h"
#include "search/survey.h"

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

// Ranks its recipes in the order given.
Portfolio InOrder(const std::vector<Recipe>& recipes) {
  if (recipes.empty()) return {};
  return {recipes, Descending(Attempts::InputSize(kFeatureCount, recipes.size()), recipes.size())};
}

}  // namespace

Recipe Steps(const std::vector<std::string>& steps, const std::vector<std::string>& options) {
  Recipe recipe{.options = options};
  for (const std::string& step : steps) recipe.steps.push_back({step, step});
  return recipe;
}

std::shared_ptr<Policy> RankingPolicy(const std::vector<Recipe>& modules,
                                      const std::vector<Recipe>& functions,
                                      const std::string& objective) {
  return Named(objective, Ranking{InOrder(modules), InOrder(functions)});
}

std::shared_ptr<Policy> SteppingPolicy(const std::vector<std::string>& actions, int horizon) {
  return Named("instcount", Stepping{Steps(actions).steps,
                                     {"action_histogram"},
                                     horizon,
                                     false,
                                     Descending(actions.size(), actions.size())});
}

}  // namespace passgym::test
