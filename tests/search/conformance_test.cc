// What every strategy in the table must do.
#include <climits>

#include <gtest/gtest.h>

#include "base/text.h"
#include "search/apply.h"
#include "search/tune.h"
#include "tests/support/fixtures.h"
#include "tests/support/searches.h"

namespace passgym::test {
namespace {

class Conformance : public testing::TestWithParam<std::string> {
 protected:
  static SearchRecord Search(const SearchSetup& setup) {
    return RunSearch(*FindByName(Strategies(), GetParam(), "strategy").make(), setup);
  }
};

TEST_P(Conformance, SpendsItsBudgetAndNoMore) {
  for (const int budget : {0, 1, 2, 23}) {
    EXPECT_EQ(Search({.budget = budget}).evaluations, budget);
  }
}

// With so small a program the gains end early, so this is long enough for restarts.
TEST_P(Conformance, KeepsGoingWhenTheGainsHaveEnded) {
  const TempDir scratch;
  const std::string source = scratch.Write("small.c", "int f(int a) { return a ? a * 3 : 1; }");
  EXPECT_EQ(
      Search({.job = {.program = source, .objective = "instcount"}, .budget = 450}).evaluations,
      450);
}

TEST_P(Conformance, DependsOnTheSeedAlone) {
  SearchSetup setup{.budget = 36, .seed = 1};
  const SearchRecord record = Search(setup);
  EXPECT_EQ(Search(setup), record);
  EXPECT_EQ(Search({.budget = 36, .seed = 1, .jobs = 3}), record);
  EXPECT_NE(Search({.budget = 36, .seed = 2}), record);
  setup.job.service.cache_mb = 0;
  EXPECT_EQ(Search(setup), record);
}

TEST_P(Conformance, FindsAGainThatReplaysWithStockTools) {
  const TempDir scratch;
  const std::string source = scratch.Write("twins.c", R"(
    int printf(const char*, ...);
    int a(int x) { return x > 9 ? x * x % 1001 + x / 77 : x; }
    int b(int x) { return x > 9 ? x * x % 1001 + x / 77 : x; }
    int main(int count, char** words) { printf("%d %d", a(count * 500), b(count * 70)); })");
  const TuneOptions options{.job = {.program = source, .output = scratch / "tuned.o"},
                            .strategy = GetParam(),
                            .budget = 20,
                            .actions = Entries({"sroa", "mergefunc", "reg2mem", "gvn-hoist",
                                                "instcombine-once", "inline"})};
  const Report report = Tune(options);
  EXPECT_LE(report.evaluations, 20);
  EXPECT_GE(report.evaluations, 18);
  EXPECT_LT(report.cost, report.baseline);

  const std::string object = Read(scratch / "tuned.o");
  EXPECT_EQ(StockSize(object), report.cost);
  std::filesystem::remove(scratch / "tuned.o");
  ASSERT_TRUE(RunShell(report.command).status.ok());
  EXPECT_EQ(Digest::Of(Read(scratch / "tuned.o")), Digest::Of(object));
  EXPECT_EQ(Apply(options.job, report.passes).cost, report.cost);
  EXPECT_EQ(Apply(options.job, Join(report.actions, " ")).passes, report.passes);

  const auto output_of = [&](const std::string& input) {
    MustRun({Tool("clang"), input, "-o", scratch / "program"});
    return MustRun({scratch / "program"});
  };
  EXPECT_EQ(output_of(scratch / "tuned.o"), output_of(source));
}

TEST_P(Conformance, EndsWhenThereIsLittleToTry) {
  for (const char* action : {"baseline", "globaldce"}) {
    const SearchRecord record = Search({.actions = Entries({action}), .budget = 120});
    EXPECT_LE(record.evaluations, 120);
    EXPECT_LE(record.cost, record.baseline);
  }
}

TEST_P(Conformance, RejectsFailingCandidatesAndGoesOn) {
  SearchSetup setup{.actions = Entries({"sroa", "gvn", "reg2mem", "test-break"}), .budget = 16};
  setup.job.service = WithFaultyPlugin();
  const SearchRecord record = Search(setup);
  EXPECT_EQ(record.evaluations, 16);
  EXPECT_THAT(record.failed_steps, testing::ElementsAre("test-break"));
  EXPECT_LE(record.cost, record.baseline);
}

// There is no budget, and nothing interrupts it, so it must look at the evaluator.
TEST_P(Conformance, StopsWhenTheTimeIsUp) {
  const SearchRecord record = Search({.budget = INT_MAX, .time = Seconds(0.2), .jobs = 2});
  EXPECT_GE(record.fraction_done, 1);
}

INSTANTIATE_TEST_SUITE_P(, Conformance, testing::ValuesIn(Names(Strategies())));

}  // namespace
}  // namespace passgym::test
