// A predictor on real programs: its features, the gains of its flips, and its suggestions.
#include <climits>

#include <gtest/gtest.h>

#include "models/policy_file.h"
#include "plan/predict_request.h"
#include "search/flips.h"
#include "search/suggest.h"
#include "service/client/clang.h"
#include "service/client/installation.h"
#include "tests/support/policies.h"
#include "tests/support/searches.h"

namespace passgym::test {
namespace {

using testing::ElementsAre;

constexpr const char* kCallers = R"(
  void use(int);
  static int once(int* v, int n) { int s = 0; for (int i = 0; i < n; ++i) s += v[i] * (n + 3); return s; }
  static int shared(int x) { return x + 1; }
  static void large(int a, int b) { use(a); use(b); use(a); use(7); use(b); use(a * b); }
  int first(int* v, int n) { large(n, 1); return once(v, shared(n)); }
  int second(int n) { large(n, n); large(2, n); return shared(n); })";

template <const auto& Names>
int CountIn(const RawFeatures& features, size_t start, typename Counts<Names>::Slot slot) {
  return features.at(start + slot.index);
}

TEST(ProgramFeatures, TellWhatTheBaselineDidToEachFunction) {
  const TempDir scratch;
  Job job({.program = scratch.Write("callers.c", kCallers)});
  const ProgramFeatures program = search::FeaturesOf(job.problem());
  const auto& functions = program.functions;
  EXPECT_THAT(functions.at("first").family, ElementsAre("once"));
  EXPECT_THAT(functions.at("shared").callers, ElementsAre("first", "second"));
  EXPECT_FALSE(functions.at("shared").is_left);
  EXPECT_TRUE(functions.at("large").is_left);
  EXPECT_EQ(CountIn<kCallNames>(functions.at("large").calls, 0, "Declined"), 3);
  EXPECT_EQ(CountIn<kCallNames>(functions.at("shared").calls, 0, "Inlined"), 2);

  constexpr size_t kBody = kFeatureNames.size() + kKindNames.size();
  constexpr size_t kPasses = kFunctionFeatureCount - kWatchedPasses.size();
  EXPECT_EQ(CountIn<kBodyNames>(functions.at("large").code, kBody, "MostLiveAcrossCall"), 2);
  EXPECT_GT(CountIn<kWatchedPasses>(functions.at("first").code, kPasses, "licm"), 0);
  EXPECT_EQ(CountIn<kWatchedPasses>(functions.at("second").code, kPasses, "licm"), 0);
  for (const auto& [name, function] : functions)
    EXPECT_EQ(function.code.size(), kFunctionFeatureCount);
  EXPECT_EQ(program.module.size(), kModuleFeatureCount);
}

TEST(FlipTrier, AFlipGainsAloneWhatItDidAmongOthers) {
  Job job({.program = DataFile("inventory.c")});
  ProgramEvaluator evaluator = MakeEvaluator(job.problem(), {"default"}, INT_MAX);
  const auto policy =
      PredictingPolicy({{"frame-pointer", 0}, {"no-minsize", 0}, {"-disable-lsr", 0}});
  const Prediction base = PredictionFor(std::get<Predictor>(policy->body),
                                        search::FeaturesOf(job.problem()), job.problem());
  const Evaluation start = evaluator.Evaluate(Request{base.Plan(), true, true});
  Rng rng(0);
  FlipTrier trier(base, start, evaluator, rng);
  int changes = 0;
  for (const auto round : {FlipTrier::Round::kLast, FlipTrier::Round::kModule}) {
    for (const auto& [site, choice, gain] : trier.Try(round)) {
      Prediction alone = base;
      alone.Flip(site, choice);
      // The unwind table is padded as a whole.
      EXPECT_NEAR(start.cost - evaluator.Evaluate(Request{alone.Plan()}).cost, gain, 4);
      changes += std::abs(gain) > 4 ? 1 : 0;
    }
  }
  EXPECT_GT(changes, 1);
}

TEST(FollowPredictor, TriesWhatIsUnsureAndKeepsItWhereItPays) {
  const auto policy = PredictingPolicy({{"frame-pointer", -0.1F, 1}, {"no-jump-tables", -1, 0}});
  const JobOptions job{.program = DataFile("inventory.c")};
  const Report report = Suggest({.job = job, .policy = policy});
  EXPECT_LT(
      report.cost,
      Suggest({.job = job, .policy = PredictingPolicy({{"frame-pointer", 1}}), .tries = 1}).cost);
  for (const auto& [site, choices] : report.plan.choices)
    EXPECT_EQ(plan::ChoicesText(choices), "frame-pointer");
}

// The source counts on inlining to remove the call to a function that does not exist.
TEST(PredictedCompile, GivesClangsOwnObjectIfTheJudgeRefusesThePlan) {
  const TempDir scratch;
  const std::string source = scratch.Write("dead.c", R"(
    void missing(void); void use(int);
    volatile int checks;
    static void check(int n) { if (n == 5) missing(); ++checks; }
    void top(int n) { check(1); check(9); for (int i = 0; i < n; ++i) use(i * n); })");
  const auto compile = [&](const std::shared_ptr<Policy>& policy) {
    std::vector<std::string> args = {"-Oz", "-c", source, "-o", "-"};
    if (policy) {
      const plan::PredictRequest request{
          .level = "Oz", .policy = scratch.Write("p.policy", PolicyFileOf(*policy))};
      Append(args,
             {"-fpass-plugin=" + PluginPath(), "-mllvm", "-passgym-predict=" + request.Text()});
    }
    return Clang::Find().Run(args, {}, "dead.c");
  };
  const std::string_view start = "frame-pointer -disable-lsr -greedy-reverse-local-assignment";
  EXPECT_NE(compile(PredictingPolicy({}, start)), compile(nullptr));
  EXPECT_EQ(compile(PredictingPolicy({{"inline=never", 1}, {"without-sroa", 1}}, start)),
            compile(nullptr));
}

}  // namespace
}  // namespace passgym::test
