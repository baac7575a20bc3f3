#include "models/policy_message.h"

#include <format>

#include "base/errors.h"
#include "base/json_text.h"
#include "models/features.h"
#include "models/neighbours.h"
#include "plan/plan_json.h"
#include "policy.pb.h"

namespace passgym::models {
namespace {

template <typename Field, typename Values>
void Fill(Field* field, const Values& values) {
  field->Add(values.begin(), values.end());
}

template <typename Field>
auto VectorOf(const Field& field) {
  return std::vector<typename Field::value_type>(field.begin(), field.end());
}

void Put(const std::vector<plan::Action>& actions, auto* field) {
  for (const auto& [name, passes] : actions) {
    stored::Action& action = *field->Add();
    action.set_name(name);
    action.set_passes(passes);
  }
}

std::vector<plan::Action> ActionsOf(const auto& field) {
  std::vector<plan::Action> actions;
  for (const stored::Action& action : field) actions.push_back({action.name(), action.passes()});
  return actions;
}

void Put(const Normalisation& normalisation, stored::Scorer& message) {
  Fill(message.mutable_mean(), normalisation.mean);
  Fill(message.mutable_scale(), normalisation.scale);
}

void Put(const Scorer& scorer, stored::Scorer& message) {
  if (const auto* neighbours = dynamic_cast<const Neighbours*>(&scorer)) {
    Put(neighbours->normalisation(), message);
    Fill(message.mutable_neighbours()->mutable_features(), neighbours->features());
    Fill(message.mutable_neighbours()->mutable_gains(), neighbours->gains());
    message.mutable_neighbours()->set_count(neighbours->count());
    return;
  }
  const auto& network = dynamic_cast<const Network&>(scorer);
  Put(network.normalisation(), message);
  for (const auto& [weights, biases, activation] : network.layers()) {
    stored::Layer& layer = *message.add_layers();
    Fill(layer.mutable_weights(), weights);
    Fill(layer.mutable_biases(), biases);
    layer.set_activation(static_cast<uint32_t>(activation));
  }
}

std::shared_ptr<const Scorer> ScorerOf(const stored::Scorer& message) {
  const Normalisation normalisation{VectorOf(message.mean()), VectorOf(message.scale())};
  if (message.has_neighbours()) {
    const stored::Neighbours& table = message.neighbours();
    return std::make_shared<Neighbours>(normalisation, VectorOf(table.features()),
                                        VectorOf(table.gains()), table.count());
  }
  std::vector<Layer> layers;
  for (const stored::Layer& layer : message.layers()) {
    layers.push_back({VectorOf(layer.weights()), VectorOf(layer.biases()),
                      static_cast<Layer::Activation>(layer.activation())});
  }
  return std::make_shared<Network>(normalisation, std::move(layers));
}

void Put(const Portfolio& portfolio, stored::Portfolio& message) {
  for (const plan::Plan& plan : portfolio.plans)
    message.add_plans(base::JsonText(plan::ToJson(plan)));
  if (portfolio.scorer) Put(*portfolio.scorer, *message.mutable_scorer());
}

plan::Choice ChoiceOf(const stored::Tweak& tweak) {
  const std::string run = tweak.run() == 0 ? "" : std::to_string(tweak.run());
  const std::string passes = plan::NameForPasses("function(" + tweak.passes() + ")");
  switch (tweak.kind()) {
    case 0:
      return {passes};
    case 1:
      return {passes, tweak.anchor() + (run.empty() ? "" : "." + run)};
    case 2:
      return {std::string(plan::kOmissionLead) + tweak.anchor(), run};
    default:
      throw base::InputError("a tweak is of no known kind");
  }
}

plan::Plan PlanOf(const stored::Recipe& recipe) {
  plan::Plan plan;
  for (const stored::Action& step : recipe.steps())
    plan.opening.push_back(plan::NameForAction({step.name(), step.passes()}));
  for (const std::string& option : recipe.options()) plan.choices[{}].push_back({option});
  for (const stored::Tweak& tweak : recipe.tweaks())
    plan.choices[AnyFunction()].push_back(ChoiceOf(tweak));
  return plan;
}

Portfolio PortfolioOf(const stored::Portfolio& message) {
  Portfolio portfolio;
  for (const stored::Recipe& recipe : message.recipes()) portfolio.plans.push_back(PlanOf(recipe));
  for (const std::string& text : message.plans()) portfolio.plans.push_back(plan::ParsePlan(text));
  if (!portfolio.plans.empty()) portfolio.scorer = ScorerOf(message.scorer());
  return portfolio;
}

}  // namespace

std::string EncodePolicy(const Policy& policy) {
  stored::Policy message;
  message.set_objective(policy.objective);
  message.set_feature_version(kFeatureVersion);
  message.set_llvm(policy.llvm);
  Fill(message.mutable_trained_on(), policy.trained_on);
  message.set_method(policy.method);
  if (const auto* ranking = std::get_if<Ranking>(&policy.body)) {
    Put(ranking->modules, *message.mutable_ranking()->mutable_modules());
    Put(ranking->functions, *message.mutable_ranking()->mutable_functions());
  } else {
    const auto& stepping = std::get<Stepping>(policy.body);
    stored::Stepping& body = *message.mutable_stepping();
    Put(stepping.actions, body.mutable_actions());
    Fill(body.mutable_observation(), stepping.observation);
    body.set_horizon(stepping.horizon);
    body.set_starts_at_baseline(stepping.starts_at_baseline);
    Put(*stepping.scorer, *body.mutable_scorer());
  }
  return message.SerializeAsString();
}

Policy DecodePolicy(const std::string& bytes) {
  stored::Policy message;
  if (!message.ParseFromString(bytes) || message.body_case() == stored::Policy::BODY_NOT_SET) {
    throw base::InputError("the policy is malformed");
  }
  if (message.feature_version() != kFeatureVersion) {
    throw base::InputError(
        std::format("the policy reads features of version {}; this passgym has version {}",
                    message.feature_version(), kFeatureVersion));
  }
  Policy policy{.objective = message.objective(),
                .llvm = message.llvm(),
                .trained_on = VectorOf(message.trained_on()),
                .method = message.method()};
  if (message.has_ranking()) {
    policy.body = Ranking{PortfolioOf(message.ranking().modules()),
                          PortfolioOf(message.ranking().functions())};
  } else {
    const stored::Stepping& body = message.stepping();
    policy.body = Stepping{ActionsOf(body.actions()), VectorOf(body.observation()), body.horizon(),
                           body.starts_at_baseline(), ScorerOf(body.scorer())};
  }
  return policy;
}

}  // namespace passgym::models
