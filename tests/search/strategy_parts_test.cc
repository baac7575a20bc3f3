// What the strategies share, and the surrogate's model.
#include <format>

#include <gtest/gtest.h>

#include "base/text.h"
#include "search/crossover.h"
#include "search/gain_model.h"
#include "search/local_search.h"
#include "search/population.h"
#include "search/strategies/surrogate.h"
#include "tests/support/fixtures.h"
#include "tests/support/searches.h"

namespace passgym::test {
namespace {

using testing::ElementsAre;
using testing::Field;

plan::Plan WithModuleChoices(std::string_view choices) {
  return {{"baseline"}, {{{}, plan::ParseChoices(choices)}}};
}

TEST(Crossover, KeepsWhatBothHaveAndOneAlternativeOfEachDecision) {
  const plan::Plan first = WithModuleChoices("tidy width=4 unroll=2");
  const plan::Plan second = WithModuleChoices("tidy width=8 jam=4");
  Rng rng(0);
  int mixtures = 0;
  for (int i = 0; i < 100; ++i) {
    const plan::Plan child = Crossover(first, second, rng);
    EXPECT_TRUE(child.Has({}, {"tidy"}));
    EXPECT_FALSE(child.Has({}, {"width=4"}) && child.Has({}, {"width=8"}));
    mixtures += child.Has({}, {"unroll=2"}) && child.Has({}, {"jam=4"}) ? 1 : 0;
  }
  EXPECT_GT(mixtures, 40);
  EXPECT_LT(mixtures, 75);
}

TEST(Population, KeepsTheCheapestAndOfTwinsTheSmaller) {
  Population population({.plan = {{"a"}}, .cost = 10}, 2);
  population.Offer({.plan = {{"a", "b", "c"}}, .cost = 8});
  population.Offer({.plan = {{"a", "b"}}, .cost = 8});
  population.Offer({.plan = {{"a", "c", "c"}}, .cost = 8});
  population.Offer({.plan = {{"a", "d"}}, .cost = 9});
  population.Offer({.failure = "it crashed"});
  EXPECT_THAT(population.members(), ElementsAre(Field(&Evaluation::plan, plan::Plan{{"a", "b"}}),
                                                Field(&Evaluation::plan, plan::Plan{{"a", "d"}})));
}

TEST(MovesTo, GroupsEditsByTheFunctionsThatTheyReach) {
  const CallGraph graph({{"host", {.calls = {{"gone", 1}}}}, {"gone", {}}, {"other", {}}});
  const Evaluation parent{.plan = plan::Plan::Baseline(), .functions = {{"host", 9}, {"other", 5}}};
  plan::Plan child = parent.plan;
  for (const char* function : {"host", "gone", "other"}) child.Add({function}, {"sink"});
  std::map<std::string, size_t> edits;
  for (const Move& move : MovesTo(child, parent, graph)) edits[move.function] = move.edits.size();
  EXPECT_EQ(edits, (std::map<std::string, size_t>{{"host", 2}, {"other", 1}}));
  child.Add({}, {"-disable-lsr"});
  EXPECT_THAT(MovesTo(child, parent, graph), ElementsAre(Field(&Move::reach, testing::IsEmpty())));
}

TEST(GainModel, LearnsThatTheSlotOfAChoiceMatters) {
  const auto move = [](const char* choice) { return Move{{{{}, plan::Choice::Parse(choice)}}}; };
  GainModel model;
  const double doubt = model.Predict(move("reg2mem")).deviation;
  for (int i = 0; i < 5; ++i) {
    model.Learn(move("reg2mem@start"), 4);
    model.Learn(move("reg2mem"), -90);
  }
  EXPECT_GT(model.Predict(move("reg2mem@start")).mean, 0.3);
  EXPECT_LT(model.Predict(move("reg2mem")).mean, -0.3);
  EXPECT_LT(model.Predict(move("reg2mem")).deviation, doubt);
}

// Each of half the actions deletes a function. The others fail, and so do most moves.
TEST(Surrogate, BeatsTheSameSearchWithoutItsModel) {
  constexpr int kFunctions = 12;
  std::string source;
  std::vector<std::string> actions;
  for (int i = 1; i <= kFunctions; ++i) {
    source +=
        std::format("int f{0}(int a) {{ return ((a ^ {0}00) * a + a / 7) % a ^ a << 3; }}\n", i);
    actions.push_back(std::format("function(passgym-only<f{}>(test-empty)),no-op-module", i));
    actions.push_back(std::format("function(passgym-only<f{}>(dce)),test-break", i));
  }
  const TempDir scratch;
  SearchSetup setup{.job = {.program = scratch.Write("many.c", source),
                            .objective = "instcount",
                            .service = WithFaultyPlugin()},
                    .actions = Entries(actions),
                    .budget = 70};
  Surrogate guided;
  Surrogate blind(1);
  double guided_cost = 0;
  double blind_cost = 0;
  for (setup.seed = 0; setup.seed < 4; ++setup.seed) {
    guided_cost += RunSearch(guided, setup).cost;
    blind_cost += RunSearch(blind, setup).cost;
  }
  EXPECT_LT(guided_cost, 0.9 * blind_cost);
}

// Refuses each plan that has one of these choices.
class RefusingEvaluator final : public Evaluator {
 public:
  explicit RefusingEvaluator(plan::Choices refused)
      : Evaluator({.budget = 10}), refused_(std::move(refused)) {
    env::Space space = env::Space::ForAnyProgram(plan::Goal::kSize);
    space.has_code_for_speed = true;
    Begin(std::move(space), 2, 2);
  }

 private:
  Evaluation Price(const Request& request) override {
    const auto is_made = [&](const plan::Choice& choice) { return request.plan.Has({}, choice); };
    if (std::ranges::any_of(refused_, is_made)) return {request.plan, "refused"};
    return {.plan = request.plan, .cost = 1};
  }

  plan::Choices refused_;
};

TEST(UsualPlan, MarksCodeForSpeedInTheFirstWayThatIsNotRefused) {
  const auto marks = [](std::string_view refused) {
    RefusingEvaluator evaluator(plan::ParseChoices(refused));
    std::set<std::string> added;
    for (const plan::Edit& edit :
         plan::EditsBetween(UsualPlan(evaluator.space()), UsualPlanWithMarks(evaluator)))
      added.insert(edit.choice.Text());
    return added;
  };
  using Names = std::set<std::string>;
  EXPECT_EQ(marks(""), Names{"minsize@start"});
  EXPECT_EQ(marks("minsize@start"), (Names{"level=Os", "minsize"}));
  EXPECT_EQ(marks("minsize@start level=Os"), Names{"minsize"});
  EXPECT_EQ(marks("minsize@start minsize"), Names{});
}

}  // namespace
}  // namespace passgym::test
