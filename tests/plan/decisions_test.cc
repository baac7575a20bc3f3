#include "plan/decisions.h"

#include <set>

#include <gmock/gmock.h>

#include "base/text.h"
#include "env/action_sets.h"
#include "plan/safe_passes.h"
#include "search/hyperparameters.h"
#include "search/program_evaluator.h"
#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

TEST(Decisions, HaveOneNameEachAndSayWhatTheyAssume) {
  std::set<std::string_view> names;
  std::set<std::string_view> alternatives;
  for (const plan::Decision& decision : plan::Decisions()) {
    EXPECT_TRUE(names.insert(decision.name).second) << decision.name;
    EXPECT_FALSE(decision.alternatives.empty()) << decision.name;
    EXPECT_FALSE(decision.assumes.empty()) << decision.name;
    for (const plan::Alternative& each : decision.alternatives)
      EXPECT_TRUE(alternatives.insert(each.name).second) << each.name;
  }
}

TEST(Decisions, IncludeEveryDefaultActionThatTheContractAllows) {
  for (const plan::Action& action : DefaultActions(plan::Goal::kSpeed))
    EXPECT_NE(plan::AreLeftOut(action.passes), plan::DecisionOf(action.name) != nullptr)
        << action.name;
}

TEST(Decisions, NameAGuardWhereAPassIsGivenOne) {
  int guarded = 0;
  for (const plan::Decision& decision : plan::Decisions()) {
    if (decision.form == plan::Form::kOpening || decision.form > plan::Form::kTransformation)
      continue;
    const std::string passes = decision.alternatives.front().AsStep().value_or("");
    const bool has_guard = plan::SafePasses(passes).find(plan::kGuardPass) != std::string::npos;
    const bool is_ours = decision.name == "jam" || decision.name == "profile";
    guarded += has_guard ? 1 : 0;
    EXPECT_EQ(has_guard || is_ours, decision.guard == plan::Guard::kPrecondition ||
                                        decision.guard == plan::Guard::kSameIdentity)
        << decision.name;
  }
  EXPECT_GT(guarded, 0);
}

// So a new row needs no test of its own to be known to lower, run and replay.
TEST(Decisions, EachChangesThePipelineAndRunsAtEverySiteThatItFits) {
  Problem problem = ProblemOf(Open(DataFile("inventory.c")));
  const std::vector<plan::Site> sites =
      Space::Of(problem, DefaultActions(plan::Goal::kSize)).Sites();
  const std::string plain = problem.Lower(plan::Plan::Baseline()).pipeline.Text();
  std::set<plan::Site::Kind> kinds;
  for (const plan::Site& site : sites) {
    if (!kinds.insert(site.kind()).second) continue;
    for (const plan::Decision& decision : plan::Decisions()) {
      if (decision.form == plan::Form::kOpening || !decision.Fits(site.kind()) ||
          decision.name == "profile" || decision.name == "specialize")
        continue;
      plan::Plan plan = plan::Plan::Baseline();
      plan.Add(site, {decision.alternatives.back().name});
      SCOPED_TRACE(plan::EditsBetween({}, plan).front().Text());
      plan.Validate();
      const plan::Pipeline pipeline = problem.Lower(plan).pipeline;
      EXPECT_NE(pipeline.Text(), plain);
      EXPECT_GT(problem.After(pipeline).state().instructions, 0);
    }
  }
  EXPECT_EQ(kinds.size(), 4);
}

TEST(Decisions, ThatTheSearchFileNamesAreInTheTable) {
  int named = 0;
  for (const std::string& line :
       Split(Read(PASSGYM_TEST_DATA_DIR "/../../search/search.toml"), '\n')) {
    if (!line.starts_with('"') || line.find("\" = ") == line.npos) continue;
    EXPECT_NE(plan::DecisionOf(line.substr(1, line.find_first_of("@\"", 1) - 1)), nullptr) << line;
    ++named;
  }
  EXPECT_GT(named, 100);
  EXPECT_EQ(WeightOf(plan::Goal::kSize, plan::Site::Kind::kFunction, "a-new-row"), 1);
}

}  // namespace
}  // namespace passgym::test
