// What the strategies share, and the surrogate's model.
#include <format>

#include <gtest/gtest.h>

#include "base/text.h"
#include "search/cost_model.h"
#include "search/edits.h"
#include "search/logbook.h"
#include "search/population.h"
#include "search/strategies/knob_board.h"
#include "search/strategies/surrogate.h"
#include "tests/support/fixtures.h"
#include "tests/support/searches.h"

namespace passgym::test {
namespace {

using testing::ElementsAre;
using testing::Field;

TEST(Mutated, NeitherGrowsWithoutEndNorOftenLosesTheBaseline) {
  Problem problem = ProblemOf(Open(DataFile("clamp.c")));
  const Evaluator evaluator = MakeEvaluator(problem, {"default"}, 0);
  const auto is_from_baseline = [&](int action) { return IsFromBaseline(action, evaluator); };
  Rng rng(0);
  Candidate drifting = evaluator.baseline();
  int losses = 0;
  for (int i = 0; i < 1000; ++i) {
    drifting = Mutated(drifting, evaluator, rng);
    losses += std::ranges::none_of(Mutated(evaluator.baseline(), evaluator, rng), is_from_baseline);
  }
  EXPECT_LT(drifting.size(), 200);
  EXPECT_LT(losses, 50);
}

TEST(Logbook, PaysOnlyForWhatItCannotKnow) {
  Problem problem = ProblemOf(Open(DataFile("clamp.c")));
  Evaluator evaluator = MakeEvaluator(problem, {"sroa", "lower-expect", "reg2mem"}, 10);
  Logbook logbook(evaluator);
  const Trial& trial = logbook.Try({1, 0, 1});
  ASSERT_THAT(StepsThatActed({1, 0, 1}, trial), ElementsAre(false, true, false));
  EXPECT_EQ(logbook.Try({0}).state, trial.state);
  EXPECT_EQ(logbook.Try({1, 1, 0, 1}).state, trial.state);
  EXPECT_EQ(evaluator.evaluations(), 1);
  EXPECT_NE(logbook.Try({0, 2}).state, trial.state);
  logbook.Try({0, 2, 1});  // It has not seen the last step in this state.
  EXPECT_EQ(evaluator.evaluations(), 3);
}

TEST(KnobBoard, ReadsWhatItSpellsAndCrossesOneSettingForEachKnob) {
  Service service;
  const std::vector<Action> actions = MakeActions(ReadActions("default"), service, Goal::kSpeed);
  const KnobBoard board(actions);
  std::vector<int> passes = board.passes();
  std::erase_if(passes, [&](int pass) { return actions[pass].name.starts_with("baseline"); });
  Rng rng(0);
  const auto draw = [&] {
    KnobBoard::Genome genome;
    for (int i = 0; i < 6; ++i) {
      const KnobBoard::Setting& setting = rng.Pick(board.settings());
      genome.settings[setting.knob] = setting.action;
    }
    genome.passes.at(rng.Below(KnobBoard::kStages)).push_back(rng.Pick(passes));
    return genome;
  };
  int mixtures = 0;
  for (int i = 0; i < 100; ++i) {
    const KnobBoard::Genome first = draw();
    const KnobBoard::Genome second = draw();
    const KnobBoard::Genome child = board.Read(board.Spell(KnobBoard::Cross(first, second, rng)));
    EXPECT_EQ(child.passes, first.passes);
    const auto inherited = [&](const KnobBoard::Genome& parent) {
      return std::ranges::count_if(parent.settings, [&](const auto& setting) {
        return std::count(child.settings.begin(), child.settings.end(), setting) == 1;
      });
    };
    EXPECT_GE(inherited(first) + inherited(second), child.settings.size());
    mixtures += inherited(first) > 0 && inherited(second) > 0;
  }
  EXPECT_GT(mixtures, 90);
}

TEST(Population, KeepsTheCheapestAndOfTwinsTheShorter) {
  Population population({10, {0}, {1}}, 2);
  population.Offer({8, {0, 1, 2}, {2}});
  population.Offer({8, {0, 1}, {3}});
  population.Offer({8, {0, 2, 2}, {4}});
  population.Offer({9, {0, 3}, {5}});
  population.Offer({});
  EXPECT_THAT(population.members(), ElementsAre(Field(&Trial::effective, ElementsAre(0, 1)),
                                                Field(&Trial::effective, ElementsAre(0, 3))));
  EXPECT_EQ(population.offers_since_gain(), 4);
}

TEST(CostModel, LearnsThatThePlaceOfAnActionMatters) {
  Problem problem = ProblemOf(Open(DataFile("clamp.c")));
  Evaluator evaluator = MakeEvaluator(problem, {"reg2mem", "baseline", "dce", "sccp"}, 10);
  const Trial parent = evaluator.Try({1});
  CostModel model(evaluator);
  const double doubt = model.Predict({1}, {1, 0}).deviation;
  for (const Candidate& child : {Candidate{0, 1, 2}, {2, 1, 0}, {3, 0, 1}, {1, 3, 0}, {1, 2, 3}}) {
    model.Learn(parent, child, evaluator.Evaluate(child));
  }
  ASSERT_GT(evaluator.Evaluate({1, 0}), evaluator.Evaluate({0, 1}));
  EXPECT_GT(model.Predict({1}, {1, 0}).mean, model.Predict({1}, {0, 1}).mean + 1);
  EXPECT_LT(model.Predict({1}, {1, 0}).deviation, doubt);
}

// Each of half the actions deletes a function. The others fail, and so do most mutations.
TEST(Surrogate, BeatsTheSameSearchWithoutItsModel) {
  constexpr int kFunctions = 12;
  std::string source;
  std::vector<std::string> actions(kFunctions, "test-break");
  for (int i = 0; i < kFunctions; ++i) {
    source += std::format("int f{0}(int a) {{ return ((a ^ {0}00) * a + a / 7) % a ^ a << 3; }}\n",
                          i + 1);
    actions.push_back(std::format("function(passgym-only<f{}>(test-empty))", i + 1));
  }
  const TempDir scratch;
  SearchSetup setup{.job = {.program = scratch.Write("many.c", source),
                            .objective = "instcount",
                            .service = WithFaultyPlugin()},
                    .actions = Entries(actions),
                    .budget = 90};
  Surrogate guided;
  Surrogate blind({.proposals = 1});
  double guided_cost = 0;
  double blind_cost = 0;
  for (setup.seed = 0; setup.seed < 4; ++setup.seed) {
    guided_cost += RunSearch(guided, setup).cost;
    blind_cost += RunSearch(blind, setup).cost;
  }
  EXPECT_LT(guided_cost, 0.75 * blind_cost);
}

}  // namespace
}  // namespace passgym::test
