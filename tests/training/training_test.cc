// The parts of training. Whole runs are in tests/cli/test_train.py.

#include <gtest/gtest.h>

#include "env/action_sets.h"
#include "search/rollout.h"
#include "tests/support/fixtures.h"
#include "training/learner.h"
#include "training/ppo/advantages.h"
#include "training/rank/fit.h"
#include "training/rank/mining.h"
#include "training/rank/rivals.h"

namespace passgym::test {
namespace {

using testing::ElementsAre;

Table Noise(size_t rows, size_t width, Rng& rng) {
  Table table{.rows = rows};
  while (table.values.size() < rows * width)
    table.values.push_back(static_cast<float>(4 * rng.Uniform() - 2));
  return table;
}

Table Ones(size_t rows, size_t width) { return {std::vector<float>(rows * width, 1), rows}; }

TEST(Learner, EigenGivesLibTorchsScores) {
  Rng rng(1);
  Learner learner({.widths = {40, 32, 16, 5}, .dropout = 0.3});
  const Table inputs = Noise(64, 40, rng);
  Table weights = Noise(64, 5, rng);
  for (float& weight : weights.values) weight = std::max(weight, 0.0F);
  learner.Imitate(inputs, Ones(64, 5), weights, {.rate = 0.01, .epochs = 50});
  const std::vector<float> expected = learner.Scores(inputs).values;
  ASSERT_GT(std::ranges::max(expected), 1);
  const auto network = learner.Export();
  for (size_t row = 0; row < inputs.rows; ++row) {
    EXPECT_THAT(
        network->Scores(std::span(inputs.values).subspan(row * 40, 40)),
        testing::Pointwise(testing::FloatNear(1e-4F), std::span(expected).subspan(row * 5, 5)));
  }
}

TEST(Learner, GoesOnAfterLoadingAsItWouldHave) {
  Rng rng(2);
  const Table inputs = Noise(32, 4, rng);
  const std::vector<float> targets = Noise(32, 1, rng).values;
  Learner first({.widths = {4, 8, 1}, .seed = 1});
  first.Regress(inputs, targets, {.epochs = 5});
  Learner second({.widths = {4, 8, 1}, .seed = 2});
  EXPECT_NE(first.Scores(inputs).values, second.Scores(inputs).values);
  second.Load(first.Save());
  for (Learner* learner : {&first, &second}) learner->Regress(inputs, targets, {.epochs = 5});
  EXPECT_EQ(first.Scores(inputs).values, second.Scores(inputs).values);
}

TEST(Learner, ReinforcesAGoodActionUpToTheClipAndLeavesAMaskedOneAlone) {
  Learner learner({.widths = {1, 3}});
  const Learner::Experience experience{
      Ones(2, 1), {{1, 1, 0, 1, 1, 0}, 2}, {0, 1}, {0.5F, 0.5F}, {1, -1}};
  const std::vector<float> before = learner.Scores(Ones(1, 1)).values;
  learner.Reinforce(experience, 0, {.epochs = 500});
  const std::vector<float> after = learner.Scores(Ones(1, 1)).values;
  EXPECT_NEAR(Chances(after, {true, true, false})[0], 0.6, 0.02);
  EXPECT_EQ(after[2], before[2]);
}

TEST(Learner, RefusesADeviceThatIsNotThere) {
  EXPECT_THAT([] { CheckDevice("cuda:99"); }, Refuses("no device 'cuda:99'"));
  EXPECT_THAT([] { CheckDevice("toaster"); }, Refuses("no device 'toaster'"));
  EXPECT_NO_THROW(CheckDevice("Auto"));
}

TEST(Advantages, RunFromOneStepErrorsToWholeReturns) {
  const std::array values = {1.0F, 3.0F, 2.0F};
  EXPECT_THAT(Advantages(values, 6, 0), ElementsAre(2, -1, 4));
  EXPECT_THAT(Advantages(values, 6, 1), ElementsAre(5, 3, 4));
  EXPECT_THAT(Advantages(values, 6, 0.5), ElementsAre(2.5, 1, 4));
}

TEST(GreedyOrder, PrefersAComplementToANearCopy) {
  const std::vector<Example> examples = {{.gains = {0.29, 0.3, 0}}, {.gains = {0, 0, 0.1}}};
  EXPECT_THAT(GreedyOrder(examples, 3, {}), ElementsAre(1, 2));
}

JobOptions Kernel() { return {.program = "dataset://kernels-v0/branchy/8"}; }

TEST(TrainingProgram, SplitsAPlanIntoPartsForAnyProgram) {
  const Level by_function{.is_by_function = true};
  TrainingProgram functions(Kernel(), DefaultActions(plan::Goal::kSize), by_function);
  plan::Plan whole = plan::Plan::Baseline();
  whole.Add({}, {"-disable-lsr"});
  const plan::Plan module = whole;
  whole.Add({}, {"fast-math"});
  for (const auto& [function, instructions] : FeatureExtractor(functions.problem()).Left()) {
    for (const char* choice : {"gvn-hoist", "inline=never", "not:no-red-zone"})
      whole.Add({function}, plan::Choice::Parse(choice));
    whole.Add({function, "", 1}, {"rotate"});
  }
  plan::Plan own;
  own.Add(AnyFunction(), {"gvn-hoist"});
  plan::Plan with_loop = own;
  with_loop.Add({AnyFunction().function, "", 1}, {"rotate"});
  EXPECT_THAT(
      functions.Split(whole),
      testing::AllOf(testing::Contains(with_loop), testing::Each(testing::AnyOf(own, with_loop))));
  const Level by_module;
  EXPECT_THAT(TrainingProgram(Kernel(), functions.actions(), by_module).Split(whole),
              ElementsAre(module));
}

TEST(TrainingProgram, GivesALoopsChoiceToTheFunctionsThatHaveThatLoop) {
  const Level by_function{.is_by_function = true};
  TrainingProgram program({.program = "dataset://kernels-v0/matmul/0"},
                          DefaultActions(plan::Goal::kSize), by_function);
  const auto gains_of_loop = [&](int number) {
    plan::Plan plan;
    plan.Add({AnyFunction().function, "", number}, {"rotate"});
    return program.Gains(std::vector(program.size(), plan));
  };
  EXPECT_THAT(gains_of_loop(1), testing::Contains(testing::Ne(0)));
  EXPECT_THAT(gains_of_loop(99), testing::Each(0));
}

TEST(Mining, FindsAPlanThatBeatsTheBaseline) {
  const Level by_module;
  TrainingProgram program(Kernel(), DefaultActions(plan::Goal::kSize), by_module);
  Rng rng(1);
  const std::vector<Winner> winners = MinePlans(program, 20, rng);
  ASSERT_EQ(winners.size(), 1);
  EXPECT_GT(winners.front().merit, 0);
}

// Features say which half of the plans holds the winner, and only the gain of the last plan
// says which of them it is.
std::vector<Example> Riddles(int count, Rng& rng) {
  std::vector<Example> examples;
  while (std::ssize(examples) < count) {
    const int half = rng.Between(0, 1);
    const int secret = rng.Between(0, 3);
    Features features(8, static_cast<float>(half));
    features.push_back(static_cast<float>(rng.Uniform()));
    Example& example = examples.emplace_back(features, 1, std::vector(9, 0.0));
    example.gains[4 * half + secret] = 0.3;
    example.gains[8] = std::array{0.0, 0.03, 0.1, 0.29}.at(secret);
  }
  return examples;
}

TEST(LookAlikes, StartWithTheExampleAndShareItsKind) {
  Rng rng(1);
  const PricedPortfolio priced{Riddles(100, rng), Riddles(1, rng), {.tries = 2}};
  const auto alike = LookAlikes(priced);
  ASSERT_EQ(alike.size(), priced.training.size());
  for (size_t place = 0; place < alike.size(); ++place) {
    ASSERT_GT(alike[place].size(), 1);
    EXPECT_EQ(alike[place].front(), place);
    for (const size_t other : alike[place])
      EXPECT_EQ(priced.training[other].features[0], priced.training[place].features[0]);
  }
}

TEST(Fit, TheNetworkUsesFeaturesAndTheGainsSoFar) {
  Rng rng(3);
  const PricedPortfolio priced{Riddles(400, rng), Riddles(100, rng), {.tries = 2}};
  const std::vector<Example> unseen = Riddles(200, rng);
  const auto gain = [&](const std::shared_ptr<const Scorer>& scorer) {
    return GainsByTry(*scorer, unseen, priced.game).back();
  };
  std::vector<CurveRow> curve;
  const auto network =
      FitNetwork(priced, {.epochs = 150}, [&](const CurveRow& row) { curve.push_back(row); });
  EXPECT_GT(gain(network), 0.27);
  EXPECT_LT(gain(FitNeighbours(priced)), 0.24);
  EXPECT_GT(gain(FitNeighbours(priced)), gain(FitFixedOrder(priced)));
  EXPECT_EQ(MeritOf(*network, priced.validation, priced.game),
            std::ranges::max(curve, {}, &CurveRow::validation).validation);
}

}  // namespace
}  // namespace passgym::test
