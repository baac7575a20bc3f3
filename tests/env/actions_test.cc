#include "env/actions.h"

#include <set>

#include <gtest/gtest.h>

#include "base/text.h"
#include "plan/safe_passes.h"
#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(Actions, BuiltInOnesAreDistinctAndAlreadyNested) {
  const Session session = Open(DataFile("clamp.c"));
  const std::vector<plan::Action> actions = MakeActions(ReadActions("default"), *session.service());
  const std::vector<std::string> names = Names(actions);
  const std::vector<std::string> steps = StepsOf(actions, session);
  const size_t withdrawn = std::ranges::count_if(actions, plan::AreLeftOut, &plan::Action::passes);
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), actions.size());
  EXPECT_EQ(std::set(steps.begin(), steps.end()).size(), actions.size() - withdrawn + 1);
  for (const std::string& step : steps) EXPECT_EQ(session.service()->CheckPasses(step), step);
  EXPECT_EQ(MakeActions(ReadActions("passes"), *session.service()).size() + 5, actions.size());
}

TEST(Actions, EveryBuiltInNameMeansTheSameWhenUsersGiveIt) {
  Service service;
  for (const plan::Action& action : MakeActions(ReadActions("default"), service)) {
    EXPECT_THAT(MakeActions({{{action.name}}}, service),
                ElementsAre(FieldsAre(action.name, action.passes)));
  }
  EXPECT_EQ(MakeActions({{{"gvn-no-pre, dce"}}}, service)[0].passes,
            "function(gvn<no-pre;no-load-pre>),function(dce)");
}

TEST(Actions, ThreeStagesMakeUpTheBaseline) {
  const Session session = Open(DataFile("clamp.c"));
  const std::vector<plan::Action> stages =
      MakeActions({{{"baseline-early,baseline-inline baseline-late"}}}, *session.service());
  EXPECT_THAT(StepsOf(stages, session), ElementsAre(session.unit()->baseline));
}

TEST(Actions, UsersPassesAreNestedAsOptWould) {
  Service service;
  for (const auto& [given, nested] : std::vector<std::pair<std::string, std::string>>{
           {"globaldce,sroa", "globaldce,sroa"},
           {"inline,sroa", "cgscc(inline,sroa)"},
           {"SROA,gvn", "function(sroa,gvn)"},
           {"loop-rotate", "function(loop(loop-rotate))"},
           {"loop-rotate,licm", "function(loop-mssa(loop-rotate,licm))"},
           {"sroa,licm", "function(sroa,function(loop-mssa(licm)))"},
           {"sroa,globaldce", "module(sroa,globaldce)"},
           {"Default<Oz>", "default<Oz>"}}) {
    EXPECT_EQ(service.CheckPasses(given), nested);
  }
  for (const char* wrong : {"no-such-pass", "sroa,", "function(sroa", "gvn<bogus>", "", "()"}) {
    EXPECT_THAT([&] { service.CheckPasses(wrong); }, Refuses(std::string("'") + wrong + "'"));
  }
}

TEST(Actions, ComeFromAFileAsPeopleSaveIt) {
  const TempDir scratch;
  Service service;
  const std::string path = scratch.Write("my actions.txt",
                                         "\xEF\xBB\xBF# mine\r\n\r\n  sroa  # first\r\nBaseline\r\n"
                                         "tidy = instcombine<max-iterations=2>, dce\r\n"
                                         "simplifycfg<bonus-inst-threshold=3>");
  EXPECT_THAT(MakeActions(ReadActions(path), service),
              ElementsAre(FieldsAre("sroa", "function(sroa)"), FieldsAre("Baseline", "baseline"),
                          FieldsAre("tidy", "function(instcombine<max-iterations=2>,dce)"),
                          FieldsAre("simplifycfg<bonus-inst-threshold=3>",
                                    "function(simplifycfg<bonus-inst-threshold=3>)")));
}

TEST(Actions, ACommentEndsAtABareCarriageReturn) {
  const TempDir scratch;
  Service service;
  EXPECT_THAT(MakeActions(ReadActions(scratch.Write("a.txt", "sroa # first\rgvn\r")), service),
              ElementsAre(FieldsAre("sroa", "function(sroa)"), FieldsAre("gvn", "function(gvn)")));
}

TEST(Actions, MistakesAreRefusedUpFront) {
  const TempDir scratch;
  Service service;
  const auto reading = [&](std::string_view text) {
    return [&service, path = scratch.Write("a.txt", text)] {
      MakeActions(ReadActions(path), service);
    };
  };
  EXPECT_THAT(reading("sroa\n\nsora\n"), Refuses("a.txt:3", "sora"));
  EXPECT_THAT(reading("sroa\n-Oz\n"), Refuses("a.txt:2", "default<Oz>"));
  EXPECT_THAT(reading("# nothing\n"), Refuses("a.txt", "no actions"));
  EXPECT_THAT([] { ReadActions("defualt"); }, Refuses("defualt", "default, passes"));
  EXPECT_THAT([&] { MakeActions({}, service); }, Refuses("empty"));
}

TEST(Actions, PluginsAddPasses) {
  EXPECT_THAT([] { Service().CheckPasses("test-mark"); }, Refuses("test-mark"));
  EXPECT_EQ(Service(WithFaultyPlugin()).CheckPasses("test-mark"), "test-mark");
  EXPECT_THAT([] { Service({.plugins = {"absent.so"}}); }, Refuses("absent.so"));
  EXPECT_THAT([] { Service({.plugins = {DataFile("clamp.c")}}).LlvmVersion(); },
              Refuses("clamp.c"));
}

}  // namespace
}  // namespace passgym::test
