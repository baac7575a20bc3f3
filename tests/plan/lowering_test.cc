#include "plan/lowering.h"

#include <gmock/gmock.h>

#include "base/json_text.h"
#include "plan/plan_json.h"
#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

using testing::ElementsAre;

std::string SmallDefinitions(std::string_view name) {
  if (name != plan::kBaselineAction && name != plan::kPrintedBaseline) return "";
  return "function(sroa),always-inline,cgscc(devirt<4>(inline,function(gvn,loop(indvars),gvn<no-"
         "pre>,dce))),globaldce";
}

std::vector<std::string> StepsFor(std::string_view json) {
  return plan::Lower(plan::ParsePlan(json), SmallDefinitions).pipeline.steps;
}

TEST(Lowering, LeavesTheBaselineAsItIs) {
  Problem problem = ProblemOf(Open(DataFile("clamp.c")));
  const std::string& baseline = problem.unit()->baseline;
  EXPECT_THAT(problem.Lower(plan::Plan::Baseline()).pipeline.steps, ElementsAre(baseline));
  EXPECT_THAT(problem.Lower(plan::ParsePlan(R"({"module": "without-nothing"})")).pipeline.steps,
              ElementsAre(baseline));
}

TEST(Lowering, CountsRunsFromTheEndAndPassesOverSlotsThatAreMissing) {
  EXPECT_THAT(StepsFor(R"({"opening": ["baseline-inline"], "module": ["-disable-lsr"], "sites": {
                  "f": "without-gvn@2 sccp@dce.1 without-licm sink@licm without-indvars",
                  "g": "without-gvn adce sccp@dce.1"}})"),
              ElementsAre("always-inline,cgscc(devirt<4>(inline,function(passgym-except<f;g>(gvn),"
                          "loop(passgym-except<f>(indvars)),passgym-except<g>(gvn<no-pre>),passgym-"
                          "only<f;g>(sccp),dce)))",
                          "function(passgym-only<g>(adce))", "passgym-option<disable-lsr>"));
}

TEST(Lowering, PutsStepsBetweenTheStagesAndSplitsTheBaselineOnlyForThat) {
  EXPECT_EQ(StepsFor(R"({"module": "constmerge@start adce"})").size(), 3);
  EXPECT_THAT(StepsFor(R"({"module": "constmerge@before-inliner width=4 ipsccp"})"),
              ElementsAre("function(sroa)", "constmerge", testing::StartsWith("always-inline"),
                          "function(passgym-loops<width=4>)", "globaldce", "ipsccp"));
}

TEST(Lowering, LetsAFunctionOverrideTheModule) {
  EXPECT_THAT(StepsFor(R"({"opening": [], "module": "frame-pointer tune=k8",
                           "sites": {"f": "not:frame-pointer", "g": "tune=slm"}})"),
              ElementsAre("function(passgym-except<f>(passgym-attribute<frame-pointer>),"
                          "passgym-except<g>(passgym-attribute<tune=k8>),passgym-only<g>(passgym-"
                          "attribute<tune=slm>))"));
  EXPECT_THAT(
      StepsFor(
          R"j({"opening": ["function(gvn,dce)"], "module": "without-gvn", "sites": {"f": "not:without-gvn"}})j"),
      ElementsAre("function(passgym-only<f>(gvn),dce)"));
}

TEST(Lowering, LeavesOutWhatTheContractForbidsWhereverAPlanHasIt) {
  std::vector<std::string> notes;
  const plan::Plan plan =
      plan::ParsePlan(R"j({"opening": ["internalize", "passgym-plan<x>", "baseline"],
      "module": ["-disable-cgp"], "sites": {"f": ["function(lower-atomic)@gvn"]}})j");
  EXPECT_THAT(plan::Lower(plan, SmallDefinitions, &notes).pipeline.Text(),
              testing::Not(testing::ContainsRegex("internalize|passgym-plan|cgp|atomic")));
  EXPECT_EQ(notes.size(), 4);
}

TEST(Lowering, DropsTheRightOneOfTwoEqualSteps) {
  const plan::Lowered lowered =
      plan::Lower(plan::ParsePlan(R"({"module": "dce gvn dce"})"), SmallDefinitions);
  EXPECT_EQ(plan::ChoicesText(lowered.Keeping({0, 1, 2}).module()), "dce gvn");
  EXPECT_EQ(plan::ChoicesText(lowered.Keeping({0, 2, 3}).module()), "gvn dce");
}

TEST(Plan, HasOneAlternativeOfADecisionAndAStableOrder) {
  plan::Plan first;
  plan::Plan second;
  for (const plan::Choice& choice :
       plan::ParseChoices("tune=k8 sink without-gvn frame-pointer tune=slm"))
    first.Add({"f"}, choice);
  for (const plan::Choice& choice : plan::ParseChoices("frame-pointer tune=slm without-gvn sink"))
    second.Add({"f"}, choice);
  EXPECT_EQ(first, second);
  EXPECT_EQ(plan::ChoicesText(first.At({"f"})), "sink without-gvn frame-pointer tune=slm");
  for (const plan::Edit& edit : plan::EditsBetween(first, {})) first.Apply(edit);
  EXPECT_EQ(first, plan::Plan());
}

TEST(Plan, ReadsBackAsItWasWritten) {
  const plan::Plan plan =
      plan::ParsePlan(R"j({"module": "-disable-lsr", "sites": {"f:call:g:2": "inline=never",
      "f:loop:1": "rotate", "a$b": "function(passgym-only<@12>(dce))@gvn.1", "f": "not:sink@start"}})j");
  EXPECT_EQ(plan::ParsePlan(JsonText(plan::ToJson(plan))), plan);
  EXPECT_EQ(plan::ParsePlan("\xEF\xBB\xBF{\r\n\"sites\": {\"f:LOOP:1\": \" Rotate \"}}"),
            plan::ParsePlan(R"({"plan": {"sites": {"f:loop:1": ["rotate"]}}})"));
  for (const char* path : {"a", "50%", "%2C", "my (1), <2>%"}) {
    const std::string pass = plan::PlanPass(path);
    EXPECT_EQ(plan::SplitPasses(pass).size(), 1);
    EXPECT_EQ(
        plan::PathInPlanPass(pass.substr(pass.find('<') + 1, pass.size() - pass.find('<') - 2)),
        path);
  }
}

TEST(Plan, IsRefusedWithItsCause) {
  for (const auto& [json, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "not JSON"},
           {"[]", "object"},
           {std::string(100'000, '['), "too deeply"},
           {R"({"format_version": 2})", "reads up to 1"},
           {R"({"sites": {"f": "sink", "f": "dce"}})", "stands twice"},
           {R"({"site": {}})", "no key 'site'"},
           {R"({"opening": [1]})", "list of strings"},
           {R"({"opening": ["rotate"]})", "cannot be a step"},
           {R"({"sites": {"f:loop:0": "rotate"}})", "not a site"},
           {R"({"sites": {"f": "rotate"}})", "no choice for a function"},
           {R"({"sites": {"f": "-disable-lsr"}})", "no choice for a function"},
           {R"({"sites": {"f": "without-gvn@last"}})", "number of a run"},
           {R"({"module": "not:sink"})", "exempts a function"},
           {R"({"module": "mergefunc@gvn"})", "its slot must be"}}) {
    EXPECT_THAT([&] { plan::ParsePlan(json); }, Refuses(cause)) << json.substr(0, 50);
  }
}

}  // namespace
}  // namespace passgym::test
