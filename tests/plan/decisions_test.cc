#include "plan/decisions.h"

#include <set>

#include <gmock/gmock.h>

#include "base/text.h"
#include "env/actions.h"
#include "plan/safe_passes.h"
#include "search/per_function/ideas.h"
#include "search/per_function/size_options.h"
#include "tests/support/fixtures.h"

namespace passgym {
namespace {

std::set<std::string> ChoicesOf(std::initializer_list<plan::Form> forms) {
  std::set<std::string> choices;
  for (const plan::Decision& decision : plan::Decisions()) {
    if (std::ranges::count(forms, decision.form) == 0) continue;
    for (const std::string_view choice : decision.choices) choices.emplace(choice);
  }
  return choices;
}

TEST(Decisions, HaveOneNameEachAndSayWhatTheyAssume) {
  std::set<std::string_view> names;
  for (const plan::Decision& decision : plan::Decisions()) {
    EXPECT_TRUE(names.insert(decision.name).second) << decision.name;
    EXPECT_FALSE(decision.choices.empty()) << decision.name;
    EXPECT_FALSE(decision.assumes.empty()) << decision.name;
  }
}

TEST(Decisions, AreExactlyTheActionsAndOptionsThatTheContractAllows) {
  Service service({});
  std::set<std::string> offered;
  for (const Action& action : MakeActions(ReadActions("default"), service, Goal::kSpeed)) {
    if (!plan::AreLeftOut(action.passes)) offered.insert(action.name);
  }
  for (const OptionGroup& group : SizeOptions()) {
    for (const OptionGroup::Setting& setting : group.settings) offered.emplace(setting.options);
  }
  EXPECT_EQ(offered,
            ChoicesOf({plan::Form::kAction, plan::Form::kPassOption, plan::Form::kBackEndOption}));
}

TEST(Decisions, NameAGuardWhereAnActionsPassIsGivenOne) {
  Service service({});
  const std::vector<Action> actions = MakeActions(ReadActions("default"), service, Goal::kSpeed);
  int guarded = 0;
  for (const plan::Decision& decision : plan::Decisions()) {
    if (decision.form != plan::Form::kAction) continue;
    const std::string& passes = FindByName(actions, decision.choices.front(), "action").passes;
    const bool has_guard = plan::SafePasses(passes).find(plan::kGuardPass) != std::string::npos;
    const bool is_ours = decision.name == "jam" || decision.name == "profile";
    guarded += has_guard ? 1 : 0;
    EXPECT_EQ(has_guard || is_ours, decision.guard == plan::Guard::kPrecondition ||
                                        decision.guard == plan::Guard::kSameIdentity)
        << decision.name;
  }
  EXPECT_GT(guarded, 0);
}

TEST(Decisions, AreExactlyTheOmissionsAndAttributesThatTheSearchTries) {
  const auto service = std::make_shared<Service>(ServiceOptions());
  Problem problem(FindObjective("size"), service,
                  Loader(service).Load(Program::FromFile(PASSGYM_TEST_DATA_DIR "/clamp.c", {})),
                  {});
  const Evaluator evaluator(problem, MakeActions(ReadActions("default"), *service), {});
  std::set<std::string> tried;
  for (const Idea& idea : FunctionIdeas(evaluator)) {
    if (idea.kind == Idea::Kind::kOmitEvery || idea.kind == Idea::Kind::kAttribute)
      tried.insert(idea.passes);
  }
  std::set<std::string> listed = ChoicesOf({plan::Form::kOmission});
  for (const std::string& name : ChoicesOf({plan::Form::kAttribute}))
    listed.insert("passgym-attribute<" + name + ">");
  EXPECT_EQ(tried, listed);
}

}  // namespace
}  // namespace passgym
