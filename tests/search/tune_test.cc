#include "search/tune.h"

#include <gtest/gtest.h>

#include "search/apply.h"
#include "search/prune.h"
#include "tests/support/fixtures.h"
#include "tests/support/searches.h"

namespace passgym::test {
namespace {

using testing::ElementsAre;

TEST(Tune, IsNeverWorseThanPlainClang) {
  uint64_t seed = 0;
  for (const Sample& sample : Samples()) {
    SCOPED_TRACE(sample.label);
    const TempDir scratch;
    const Report report = Tune({.job = {sample.name, sample.flags, "size", scratch / "out.o"},
                                .budget = 8,
                                .seed = ++seed});
    const Session session = Open(sample.name, sample.flags);
    EXPECT_EQ(report.baseline, StockSize(CompilePlainly(*session.unit(), Format::kObject, {})));
    EXPECT_EQ(report.cost, StockSize(Read(scratch / "out.o")));
    EXPECT_LE(report.cost, report.baseline);
  }
}

TEST(Tune, GetsAwayFromForcedInliningAtOnce) {
  const TempDir scratch;
  const std::string source = scratch.Write("forced.c", R"(
    static inline __attribute__((always_inline)) int mix(int a) { return (a * 123 ^ a >> 7) % 1001 / 3; }
    int f(int a) { return mix(mix(mix(mix(mix(mix(mix(mix(a)))))))); })");
  const Report report = Tune({.job = {.program = source}, .budget = 3});
  EXPECT_GT(report.Saving(), 0.1);
  EXPECT_THAT(report.plan.opening, testing::Not(testing::Contains("baseline-inline")));
}

TEST(Tune, WithNoBudgetGivesTheBaseline) {
  const Report report = Tune({.job = {.program = DataFile("clamp.c")}, .budget = 0});
  EXPECT_EQ(report.evaluations, 0);
  EXPECT_EQ(report.cost, report.baseline);
  EXPECT_THAT(report.actions, ElementsAre("baseline"));
}

TEST(Tune, RejectsFailingCandidatesAndGoesOn) {
  const Report report =
      Tune({.job = {.program = DataFile("clamp.c"), .service = WithFaultyPlugin()},
            .budget = 12,
            .actions = Entries({"sroa", "gvn", "instsimplify", "test-fatal"})});
  EXPECT_GE(report.evaluations, 10);
  EXPECT_THAT(report.failures, ElementsAre(testing::Field(&Failure::step, "test-fatal")));
  EXPECT_LE(report.cost, report.baseline);
}

TEST(Tune, AnInterruptEndsEvenAHangingCandidate) {
  int asked = 0;
  const Report report =
      Tune({.job = {.program = DataFile("clamp.c"), .service = WithFaultyPlugin()},
            .actions = Entries({"test-hang"}),
            .interrupted = [&] { return ++asked > 10; }});
  EXPECT_TRUE(report.interrupted);
  EXPECT_THAT(report.failures, testing::IsEmpty());
}

TEST(Tune, TheTimeEndsEvenAHangingCandidate) {
  const Report report =
      Tune({.job = {.program = DataFile("clamp.c"), .service = WithFaultyPlugin()},
            .time = Seconds(0.2),
            .actions = Entries({"test-hang"})});
  EXPECT_FALSE(report.interrupted);
  EXPECT_THAT(report.failures, testing::IsEmpty());  // It did not wait for the timeout.
}

TEST(Evaluator, CountsDistinctCandidatesAndStopsAtTheBudget) {
  Problem problem = ProblemOf(Open(DataFile("clamp.c")));
  ProgramEvaluator evaluator = MakeEvaluator(problem, {"sroa", "globaldce"}, 2);
  EXPECT_EQ(CostOf(evaluator, {"baseline"}), evaluator.baseline_cost());
  const double cost = CostOf(evaluator, {"sroa"});
  EXPECT_EQ(CostOf(evaluator, {"sroa"}), cost);
  EXPECT_EQ(evaluator.evaluations(), 1);
  EXPECT_EQ(CostOf(evaluator, {"sroa", "globaldce"}), cost);  // The same IR, yet another pipeline.
  EXPECT_TRUE(evaluator.Exhausted());
  EXPECT_EQ(CostOf(evaluator, {"globaldce", "sroa"}), kRejected);
  EXPECT_EQ(evaluator.evaluations(), 2);
}

TEST(Evaluator, RejectsAnObjectThatWouldNotLink) {
  const TempDir scratch;
  const Session session = Open(scratch.Write("dead.c", R"(
    void missing(void);
    static void clear(int* flag) { *flag = 0; }
    void f(int a) { clear(&a); if (a) missing(); })"));
  Problem problem = ProblemOf(session);
  ProgramEvaluator evaluator = MakeEvaluator(problem, {"sroa,tailcallelim"}, 5);
  EXPECT_EQ(CostOf(evaluator, {"function(sroa,tailcallelim)"}), kRejected);
  EXPECT_EQ(evaluator.best(), plan::Plan::Baseline());
  EXPECT_EQ(evaluator.failures().at(0).kind, Failure::Kind::kBreach);
}

TEST(Prune, DropsStepsThatDoNotPay) {
  const TempDir scratch;
  const Session session = Open(scratch.Write("twins.c", R"(
    int a(int x) { return x * x % 1001 + x / 77; }
    int b(int x) { return x * x % 1001 + x / 77; }
    int c(int x) { int total = 0; for (int i = 0; i < 50; i++) total += x; return total; })"));
  Problem problem = ProblemOf(session);
  ProgramEvaluator evaluator = MakeEvaluator(problem, {"sroa", "mergefunc", "baseline"}, 10);
  const double cost = CostOf(evaluator, {"sroa", "baseline", "mergefunc"});
  ASSERT_THAT(evaluator.best().opening, ElementsAre("sroa", "baseline", "mergefunc"));
  Prune(evaluator);
  EXPECT_THAT(evaluator.best().opening, ElementsAre("baseline", "mergefunc"));
  EXPECT_EQ(evaluator.best_cost(), cost);
}

TEST(Apply, RunsExactlyWhatItIsGivenWhereNoGuardHasWork) {
  const JobOptions job{.program = DataFile("clamp.c")};
  const Report nothing = Apply(job, "");
  EXPECT_EQ(nothing.cost, Open(job.program).Measure().size);
  EXPECT_GT(nothing.cost, nothing.baseline);
  EXPECT_EQ(Apply(job, "baseline").cost, nothing.baseline);
  EXPECT_EQ(Apply(job, "sroa,gvn").passes, "function(sroa,gvn)");
}

}  // namespace
}  // namespace passgym::test
