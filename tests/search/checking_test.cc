// A result behaves as the input did, under every objective.

#include <gtest/gtest.h>

#include "base/text.h"
#include "search/apply.h"
#include "search/program_evaluator.h"
#include "search/reduce.h"
#include "search/tune.h"
#include "tests/support/runnable.h"

namespace passgym::test {
namespace {

using testing::Contains;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

class CheckingTest : public testing::TestWithParam<std::string> {};

TEST_P(CheckingTest, RealMiscompilesAreRejectedAndReduced) {
  const TempDir scratch;
  JobOptions job{.program = DataFile("faults/wrong-newgvn.toml"),
                 .objective = GetParam(),
                 .output = scratch / "out.o"};
  EXPECT_THAT(
      [&] { Apply(job, "adce function(newgvn,dse) globaldce"); },
      Rejects("wrong_output", "'10'", "'34'", "shortest failing pipeline: function(newgvn)\n"));
  job.program = DataFile("faults/wrong-attributor.toml");
  EXPECT_THAT([&] { Apply(job, "cgscc(attributor-cgscc),scc-oz-module-inliner,globaldce"); },
              Rejects("wrong_output", "checksum", "pipeline: cgscc(attributor-cgscc)"));
  EXPECT_FALSE(std::filesystem::exists(*job.output));
}

// Each fault makes the kernel smaller and faster, if it is believed.
TEST_P(CheckingTest, AKernelThatIsWrongOrCrashesOrHangsCostsOneCandidate) {
  const TempDir scratch;
  const std::string manifest = WriteManifest(
      scratch, MapKernel("for (int i = 0; i < n; i++) out[i] = in[i] * in[i] % 7;"), kMapTable);
  Job job({.program = manifest, .objective = GetParam(), .service = WithFaultyPlugin()});
  ProgramEvaluator evaluator(job.problem(), {}, {.budget = 5});
  for (const std::string action : {"test-return", "test-trap", "test-spin"}) {
    const double cost = evaluator.Evaluate(Request{{{action}}}).cost;
    // An endless loop is not estimated to be fast, so nothing needs to run it.
    EXPECT_TRUE(cost == kRejected || (action == "test-spin" && cost > evaluator.baseline_cost()))
        << action;
  }
  EXPECT_EQ(evaluator.evaluations(), 3);
  EXPECT_EQ(evaluator.best(), plan::Plan::Baseline());
  EXPECT_THAT(evaluator.failures(), Contains(Field(&Failure::kind, Failure::Kind::kWrongOutput)));
  EXPECT_THAT(evaluator.failures(), Contains(Field(&Failure::kind, Failure::Kind::kCrash)));
  EXPECT_EQ(job.problem().service()->statistics().starts, 1);
}

TEST_P(CheckingTest, TuneNeverReturnsTheMiscompile) {
  const TempDir scratch;
  const Report report = Tune({.job = {.program = DataFile("faults/wrong-newgvn.toml"),
                                      .objective = GetParam(),
                                      .output = scratch / "out.o"},
                              .strategy = "random",
                              .budget = 4,
                              .actions = {{{"newgvn"}}}});
  EXPECT_TRUE(report.checked);
  EXPECT_EQ(RunWith(Read(scratch / "out.o"), ""), "34\n");
}

INSTANTIATE_TEST_SUITE_P(, CheckingTest, testing::ValuesIn(Names(Objectives())));

TEST(Checking, AProgramThatIsNotRunSaysSo) {
  const Report report = Apply({.program = DataFile("faults/wrong-newgvn.ll")}, "newgvn");
  EXPECT_FALSE(report.checked);
  EXPECT_THAT(report.check, HasSubstr("manifest"));
  EXPECT_THAT([] { Tune({.job = {.program = DataFile("clamp.c"), .objective = "runtime"}}); },
              Refuses("clamp.c cannot be timed", "manifest"));
}

TEST(Checking, AFloatSumInIrVectorisesOnlyWithFastMath) {
  const TempDir scratch;
  JobOptions job{
      .program = DataFile("float-sum.toml"), .objective = "cycles", .output = scratch / "out.ll"};
  const auto vector_add = testing::ContainsRegex("fadd [a-z ]*<[0-9]+ x float>");
  const Report exact = Tune({.job = job, .budget = 30});
  EXPECT_TRUE(exact.checked);
  EXPECT_EQ(exact.tolerance, std::nullopt);
  EXPECT_THAT(Read(*job.output), Not(vector_add));
  EXPECT_THAT([&] { Apply(job, "passgym-fast-math<reassoc> baseline"); }, Rejects("wrong_output"));

  job.liberties.fast_math = "reassoc";
  EXPECT_EQ(Tune({.job = job, .budget = 5}).tolerance, 1e-4);
  EXPECT_THAT(Read(*job.output), testing::AllOf(vector_add, Not(HasSubstr("nnan"))));
  job.liberties.tolerance = 1e-12;
  EXPECT_THAT([&] { Apply(job, "baseline"); }, Rejects("wrong_output"));
  job.liberties.fast_math = "quick";
  EXPECT_THAT([&] { Apply(job, "baseline"); }, Refuses("quick", "reassoc"));
}

TEST(Reduce, KeepsJustThePassesThatFailTogether) {
  const auto fails = [](const std::string& passes) {
    return passes.find("c<1;2>") != passes.npos && passes.find('g') != passes.npos;
  };
  EXPECT_EQ(Reduce("a,x(b,y<1>(c<1;2>,d),z(e)),f,g,h", fails), "x(y<1>(c<1;2>)),g");
  EXPECT_EQ(Reduce("a,b", [](const std::string&) { return true; }), "");
}

}  // namespace
}  // namespace passgym::test
