// A predictor's arithmetic, its file, and the plan that it makes of given features.
#include "models/prediction.h"

#include <gtest/gtest.h>

#include "base/rng.h"
#include "models/exact_network.h"
#include "models/policy_file.h"
#include "plan/plan_json.h"
#include "tests/support/fixtures.h"
#include "tests/support/policies.h"

namespace passgym::test {
namespace {

FunctionFeatures Described(bool is_left, int inlined = 0, int declined = 0) {
  FunctionFeatures function{.code = RawFeatures(kFunctionFeatureCount, 10), .is_left = is_left};
  if (inlined + declined == 0) return function;
  function.calls.resize(kCallNames.size());
  function.calls[Counts<kCallNames>::Slot("Inlined").index] = inlined;
  function.calls[Counts<kCallNames>::Slot("Declined").index] = declined;
  return function;
}

// `top` calls `middle`, which calls `leaf`. `helper` has gone into `top`.
ProgramFeatures Chain() {
  ProgramFeatures program{RawFeatures(kTargetNames.size()),
                          RawFeatures(kModuleFeatureCount),
                          {{"top", Described(true)},
                           {"middle", Described(true, 0, 1)},
                           {"leaf", Described(true, 0, 1)},
                           {"helper", Described(false, 1, 0)}}};
  program.functions["top"].family = {"helper"};
  program.functions["helper"].callers = program.functions["middle"].callers = {"top"};
  program.functions["leaf"].callers = {"middle"};
  return program;
}

plan::Plan PlanBy(const std::shared_ptr<Policy>& policy, const std::string& unsuited = "") {
  const auto suits = [&](const plan::Choice& choice) { return choice.name != unsuited; };
  return Prediction(std::get<Predictor>(policy->body), Chain(), suits).Plan();
}

std::string ChoicesAt(const plan::Plan& plan, const std::string& function) {
  return plan::ChoicesText(plan.At({function}));
}

TEST(Prediction, TakesWhatPaysAndOneChoiceOfADecision) {
  const auto policy = PredictingPolicy({{"-disable-lsr", 1},
                                        {"-enable-ipra", -1},
                                        {"tune=k8", 1},
                                        {"tune=slm", 2},
                                        {"sink", 0},
                                        {"without-licm", 1}});
  const plan::Plan plan = PlanBy(policy);
  EXPECT_EQ(ChoicesAt(plan, ""), "-disable-lsr");
  EXPECT_EQ(ChoicesAt(plan, "top"), "without-licm tune=slm");
  EXPECT_EQ(ChoicesAt(plan, "helper"), "without-licm");
  EXPECT_EQ(ChoicesAt(PlanBy(policy, "tune=slm"), "top"), "without-licm tune=k8");
}

TEST(Prediction, WeighsAGainAgainstItsRisk) {
  const auto policy = PredictingPolicy({{"sink", 1, 9}, {"dse", 1, 2}, {"adce", 0.25, 0.25}});
  Predictor::Part& part = std::get<Predictor>(policy->body)[models::SiteRole::kFunction];
  part.caution = 0.25;
  part.least_gain = 0.5;
  EXPECT_EQ(ChoicesAt(PlanBy(policy), "leaf"), "dse");
}

TEST(Prediction, AFunctionMayLeaveOrReplaceAChoiceOfTheStart) {
  const plan::Plan plan = PlanBy(PredictingPolicy(
      {{"frame-pointer", 1}, {"rebase=add", 0}, {"rebase=move", 1}, {"-disable-lsr", 1}},
      "frame-pointer rebase=add -disable-lsr"));
  EXPECT_EQ(ChoicesAt(plan, ""), "frame-pointer rebase=add");
  EXPECT_EQ(ChoicesAt(plan, "leaf"), "not:frame-pointer rebase=move");
}

TEST(Prediction, NeverFlipsBothACallerAndItsCallee) {
  const plan::Plan plan =
      PlanBy(PredictingPolicy({{"inline=always", 1}, {"inline=never", 1}, {"sink", 1}}));
  EXPECT_NE(plan.Has({"leaf"}, {"inline=always"}), plan.Has({"middle"}, {"inline=always"}));
  EXPECT_EQ(ChoicesAt(plan, "helper"), "sink inline=never");
}

TEST(ExactNetwork, GivesTheSameBitsInAnyOrderOfSumming) {
  constexpr size_t kInputs = 500;
  Rng rng(1);
  std::vector<float> input(kInputs);
  Layer layer{std::vector<float>(kInputs), {0.3F}};
  for (std::vector<float>* numbers : {&input, &layer.weights})
    std::ranges::generate(*numbers, [&] { return static_cast<float>(rng.Uniform() - 0.5); });
  const Network network({}, {layer});
  const std::vector<double> outputs = ExactNetwork(network).Outputs(input);
  EXPECT_NEAR(outputs.at(0), network.Scores(input).at(0), 0.01);
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Rng(seed).Shuffle(input);
    Rng(seed).Shuffle(layer.weights);
    EXPECT_EQ(ExactNetwork(Network({}, {layer})).Outputs(input), outputs);
  }
}

TEST(PredictorFile, KeepsAPolicyAndRefusesAnyChangedByte) {
  const auto policy = PredictingPolicy({{"sink", 1}, {"-disable-lsr", 1}}, "frame-pointer");
  const std::string bytes = PolicyFileOf(*policy);
  const auto read = std::make_shared<Policy>(ParsePolicyFile(bytes));
  EXPECT_EQ(PlanBy(read), PlanBy(policy));
  EXPECT_EQ(PolicyFileOf(*read), bytes);
  Rng rng(0);
  for (size_t i = 0; i < 200; ++i) {
    std::string damaged = bytes;
    damaged[i < 100 ? i : rng.Below(bytes.size())] ^= 1;
    EXPECT_THROW(ParsePolicyFile(damaged), InputError);
    EXPECT_THROW(ParsePolicyFile(bytes.substr(0, rng.Below(bytes.size()))), InputError);
  }
}

TEST(PredictorFile, RefusesAChoiceThatTheTableLacks) {
  const auto policy = PredictingPolicy({{"sink", 1}});
  std::get<Predictor>(policy->body)[models::SiteRole::kFunction].choices = {{"internalize"}};
  EXPECT_THROW(ParsePolicyFile(PolicyFileOf(*policy)), InputError);
  EXPECT_THROW(ParsePolicyFile(PolicyFileOf(*PredictingPolicy({}, "internalize"))), InputError);
}

}  // namespace
}  // namespace passgym::test
