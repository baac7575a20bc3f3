// Following a policy, in `suggest` and ahead of a search.

#include <gtest/gtest.h>

#include "base/text.h"
#include "env/environment.h"
#include "models/attempts.h"
#include "plan/safe_passes.h"
#include "search/apply.h"
#include "search/feature_extractor.h"
#include "search/follow_policy.h"
#include "search/hyperparameters.h"
#include "search/policies.h"
#include "search/rollout.h"
#include "search/suggest.h"
#include "tests/support/policies.h"
#include "tests/support/runnable.h"
#include "tests/support/searches.h"

namespace passgym::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const JobOptions kInventory{.program = DataFile("inventory.c")};

plan::Plan Last(const std::string& choice) { return {{}, {{AnyFunction(), {{choice}}}}}; }

std::vector<std::string> TriedBy(const std::shared_ptr<const Policy>& policy, const JobOptions& job,
                                 int tries) {
  return Tried(
      {.job = job, .own_strategy = std::make_shared<PolicyStrategy>(policy), .budget = tries});
}

TEST(FeatureExtractor, CountsByFunctionAddUpToTheModules) {
  for (const Sample& sample : Samples()) {
    Session session = Open(sample.name, sample.flags);
    session.Apply("elim-avail-extern");
    FeatureCounts total;
    for (const auto& [name, counts] : ParseFunctionCounts(session.Read(View::kFunctionCounts)))
      JoinFeatures(counts.features, total);
    EXPECT_THAT(total.values, testing::ElementsAreArray(ReadCounts(session, View::kFeatures)))
        << sample.label;
    Problem problem = ProblemOf(session);
    EXPECT_EQ(FeatureExtractor(problem).OfModule().size(), kFeatureCount);
  }
}

TEST(Attempts, ShowHowFarEachTryFellBehindTheBest) {
  Attempts attempts(std::array{7.0F}, 3);
  attempts.Note(2, 0.01);
  attempts.Note(0, 0.05);
  EXPECT_THAT(attempts.input(), ElementsAre(7, 1, 0, 1, 0, 0, testing::Lt(0), testing::Gt(0)));
}

TEST(Suggest, BeatsClangWithAProgramThatWorksAndReplays) {
  const TempDir scratch;
  SuggestOptions options{.job = kInventory, .policy = FindPolicy("size")};
  options.job.output = scratch / "out.o";
  const Report report = Suggest(options);
  EXPECT_LT(report.cost, report.baseline);
  EXPECT_EQ(report.evaluations, 8);
  const std::string object = Read(scratch / "out.o");
  EXPECT_EQ(StockSize(object), report.cost);
  ASSERT_TRUE(RunShell(report.command).status.ok());
  EXPECT_EQ(Digest::Of(Read(scratch / "out.o")), Digest::Of(object));
  EXPECT_EQ(RunWith(object, ""), RunWith(ObjectOf(Read(kInventory.program)), ""));
  options.job.service.cache_mb = 0;
  EXPECT_EQ(Suggest(options).ToJson(), report.ToJson());
}

TEST(Suggest, TriesOnlyValidPipelinesOnEveryKindOfInput) {
  for (const Sample& sample : Samples()) {
    if (sample.name.starts_with("dataset://")) continue;
    SCOPED_TRACE(sample.label);
    EXPECT_EQ(TriedBy(FindPolicy("size"), {sample.name, sample.flags}, 5).size(), 5);
  }
}

TEST(Suggest, KeepsToItsTriesAndStartsWithTheTopPipeline) {
  for (const char* name : {"size", "instcount-ppo"}) {
    const auto policy = FindPolicy(name);
    const Report top = Suggest({.job = kInventory, .policy = policy, .tries = 0});
    EXPECT_FALSE(top.is_measured);
    for (const int tries : {1, 2, 3}) {
      const std::vector<std::string> tried = TriedBy(policy, kInventory, tries);
      ASSERT_EQ(tried.size(), tries);
      EXPECT_THAT(top.passes, testing::StartsWith(plan::SafePasses(tried.front())));
    }
  }
}

TEST(Suggest, GivesTheBaselineIfEveryTryIsWorseOrFails) {
  JobOptions job = kInventory;
  job.service = WithFaultyPlugin();
  const Report report =
      Suggest({job, RankingPolicy({Steps({"function(sroa)"}), Steps({"test-crash"})})});
  EXPECT_EQ(report.cost, report.baseline);
  EXPECT_EQ(report.evaluations, 2);
  EXPECT_EQ(report.failures.size(), 1);
}

TEST(Suggest, RejectsAWrongProgram) {
  const JobOptions job{.program = DataFile("faults/wrong-newgvn.toml"), .objective = "instcount"};
  const Report report = Suggest({job, RankingPolicy({Steps({"function(newgvn)", "baseline"})})});
  EXPECT_THAT(report.passes, Not(HasSubstr("newgvn")));
  ASSERT_EQ(report.failures.size(), 1);
  EXPECT_EQ(report.failures.front().kind, Failure::Kind::kWrongOutput);
}

TEST(Suggest, GivesEachFunctionItsOwnBestPlan) {
  const TempDir scratch;
  const JobOptions job{.program = scratch.Write("two.c", R"(
      int only_sroa(int a) { struct { int x, y; } p = {a, a}; return p.x + p.y; }
      int only_gvn(volatile int* v, int* p) { return *v + (*p + 1) * (*p + 1); })"),
                       .objective = "instcount"};
  const auto policy =
      RankingPolicy({Steps({"function(mem2reg)"})}, {{}, Last("sroa"), Last("gvn")}, "instcount");
  const std::vector<std::string> tried = TriedBy(policy, job, 4);
  ASSERT_EQ(tried.size(), 4);
  EXPECT_THAT(tried.back(), HasSubstr("passgym-only<only_sroa>(sroa)"));
  EXPECT_THAT(tried.back(), HasSubstr("passgym-only<only_gvn>(gvn)"));
}

TEST(Suggest, KeepsToWhatTheFlagsAndTheTargetPrescribe) {
  const auto policy = RankingPolicy(
      {Steps({"baseline"},
             {"-enable-ipra", "-enable-machine-outliner=always", "-split-spill-mode=size"})},
      {Last("frame-pointer")});
  const auto top = [&](const std::string& flags) {
    return Suggest({.job = {DataFile("clamp.c"), Split(flags, ' ')}, .policy = policy, .tries = 0})
        .passes;
  };
  for (const auto& [flags, word] : std::vector<std::pair<std::string, std::string>>{
           {"-Dstatic=", "enable-ipra"},
           {"--target=aarch64-linux-gnu", "enable-ipra"},
           {"-fcf-protection=full", "outliner"},
           {"-fomit-frame-pointer", "frame-pointer"},
           {"-mllvm --split-spill-mode=speed", "split-spill-mode"}}) {
    EXPECT_THAT(top("-DNOTHING"), HasSubstr(word));
    EXPECT_THAT(top(flags), Not(HasSubstr(word))) << flags;
  }
}

TEST(Suggest, GuardsRequiredInliningEvenWithNoTries) {
  const TempDir scratch;
  const std::string source = scratch.Write("forced.c", R"(
      static inline __attribute__((always_inline)) void* caller(void) { return __builtin_return_address(0); }
      void* f(void) { return caller(); })");
  const Report report =
      Suggest({.job = {source}, .policy = RankingPolicy({Steps({"function(sroa)"})}), .tries = 0});
  EXPECT_THAT(report.passes, testing::StartsWith("passgym-protect<Oz>,"));
}

TEST(Suggest, WarnsOfAnotherLlvmAndRefusesAnotherGoal) {
  const auto policy = RankingPolicy({Steps({"baseline"})});
  EXPECT_THAT(Suggest({kInventory, policy, 1}).notes, Not(Contains(HasSubstr("LLVM"))));
  policy->llvm = policy->llvm.substr(0, policy->llvm.rfind('.')) + ".99";
  EXPECT_THAT(Suggest({kInventory, policy, 1}).notes, Not(Contains(HasSubstr("LLVM"))));
  policy->llvm = "21.1.0";
  EXPECT_THAT(Suggest({kInventory, policy, 1}).notes, Contains(HasSubstr("LLVM 21.1.0")));
  EXPECT_THAT([&] { Suggest({{kInventory.program, {}, "cycles"}, policy}); },
              Refuses("mine: a policy for size", "cycles"));
}

TEST(Suggest, ChangesFloatsOnlyWithFastMath) {
  JobOptions job{.program = DataFile("float-sum.toml"), .objective = "runtime"};
  EXPECT_THAT(Suggest({job, FindPolicy("runtime"), 0}).passes, Not(HasSubstr("fast-math")));
  job.liberties.fast_math = "reassoc";
  EXPECT_THAT(Suggest({job, FindPolicy("runtime"), 0}).passes,
              HasSubstr("passgym-fast-math<reassoc>"));
}

TEST(Rollout, EndsWhereAnEnvironmentDoesUnderTheSamePolicy) {
  const auto policy = FindPolicy("instcount-ppo-passes");
  const auto& stepping = std::get<Stepping>(policy->body);
  Environment environment({.objective = "instcount",
                           .actions = ReadActions("passes"),
                           .observation = stepping.observation,
                           .horizon = stepping.horizon});
  Observation observation = environment.Reset(0, Program::FromFile(kInventory.program, {}));
  while (!environment.HasEnded()) {
    const int action = Choose(
        Chances(stepping.scorer->Scores(InputOf(observation)), environment.ActionMasks()), nullptr);
    observation = environment.Step(std::array{action}).observation;
  }
  Session session = Restart(environment.session());
  Problem& problem = environment.problem();
  session.Apply(problem.Lower(Rollout(stepping, problem)).pipeline.steps);
  EXPECT_EQ(session.state().key, environment.session().state().key);
}

TEST(Rollout, MovesOnFromAStepThatDoesNothingAndStopsAtOneThatFails) {
  Problem problem = ProblemOf(Open(kInventory.program, {}, WithFaultyPlugin()));
  const auto policy = SteppingPolicy({"function(sroa)", "test-crash"}, 9);
  EXPECT_THAT(Rollout(std::get<Stepping>(policy->body), problem).opening, ElementsAre("sroa"));
}

TEST(Seeding, SearchesGoOnFromThePolicysBest) {
  // It beats the searches' own openings, and none of them knows of the last option.
  std::vector<std::string> options = {"skip-machine-sink", "-enable-misched=true"};
  for (const plan::Choice& usual : UsualChoices(plan::Goal::kSize)) {
    if (usual.name != "frame-pointer") options.push_back(usual.name);
  }
  const auto policy =
      RankingPolicy({Steps({"baseline-early", "cgscc(inline)", "baseline-late"}, options)});
  const Report suggested = Suggest({kInventory, policy});
  ASSERT_LT(suggested.cost, suggested.baseline);
  for (const char* strategy : {"per-function", "hill-climbing", "annealing"}) {
    const TuneOptions options{
        .job = kInventory, .strategy = strategy, .policy = policy, .budget = 14};
    const std::vector<std::string> tried = Tried(options);
    EXPECT_THAT(std::span(tried).subspan(2), Contains(HasSubstr("enable-misched=true")))
        << strategy;
    EXPECT_LE(Tune(options).cost, suggested.cost) << strategy;
  }
}

TEST(Seeding, KnobsBreedFromThePolicysCandidates) {
  const JobOptions job{.program = DataFile("float-sum.toml"),
                       .objective = "cycles",
                       .liberties = {.fast_math = "nnan"}};
  // The search has no such action, and could not think of it.
  const auto policy =
      RankingPolicy({Steps({"passgym-fast-math<reassoc>", "baseline"})}, {}, "cycles");
  const std::vector<std::string> tried = Tried({.job = job, .policy = policy, .budget = 45});
  EXPECT_THAT(std::span(tried).subspan(1),
              Contains(testing::AllOf(HasSubstr("reassoc>"), HasSubstr("passgym-option"))));
}

}  // namespace
}  // namespace passgym::test
