#include <map>
#include <numeric>

#include <gtest/gtest.h>

#include "models/feature_names.h"
#include "service/compiler/counter.h"
#include "tests/support/in_process.h"

namespace passgym::test {
namespace {

using testing::ElementsAreArray;

template <typename Vector>
Vector Count(Session& session, View view) {
  Vector counts;
  std::ranges::copy(ReadCounts(session, view), counts.values.begin());
  return counts;
}

TEST(Counts, EqualCompilerGymsOnTheReferenceModule) {
  Session session = Open(DataFile("features.ll"));
  EXPECT_THAT(ReadCounts(session, View::kAutophase),
              ElementsAreArray({1,  1, 2, 1, 1, 1, 0, 0, 0, 2, 2, 2, 0, 4,  2, 3, 1,  6, 9,
                                11, 3, 4, 6, 1, 2, 0, 1, 1, 0, 0, 6, 0, 3,  1, 0, 1,  0, 1,
                                0,  0, 3, 1, 0, 1, 0, 1, 0, 1, 0, 0, 6, 20, 4, 3, 11, 4}));
  EXPECT_THAT(
      ReadCounts(session, View::kInstCount),
      ElementsAreArray({20, 6, 3, 1, 3, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0,
                        0,  0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0,
                        0,  0, 0, 0, 0, 0, 0, 1, 0, 3, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}));
}

TEST(Counts, FileWhatIsNewInLlvmWhereItBelongs) {
  const TempDir scratch;
  Session session = Open(scratch.Write("new.ll", R"(
    define i64 @f(ptr %p, <2 x i32> %v) {
      %address = ptrtoaddr ptr %p to i64
      %sum = add <2 x i32> %v, splat (i32 1)
      ret i64 %address
    })"));
  const auto autophase = Count<AutophaseCounts>(session, View::kAutophase);
  EXPECT_EQ(Count<InstCounts>(session, View::kInstCount)["PtrToInt"], 1);
  EXPECT_EQ(autophase["testUnary"], 1);
  EXPECT_EQ(autophase["binaryConstArg"], 1);
  EXPECT_EQ(autophase["numConstOnes"], 0);
}

TEST(Counts, AgreeWithEachOtherAndIgnoreDebugInfo) {
  for (const char* name : {"inventory.c", "shapes.cpp"}) {
    Session session = Open(DataFile(name));
    Session debug = Open(DataFile(name), {"-g"});
    for (const View view : {View::kAutophase, View::kInstCount, View::kFeatures}) {
      EXPECT_EQ(ReadCounts(session, view), ReadCounts(debug, view));
    }
    Rng rng(0);
    for (const std::string& step : RandomSteps(session, rng, 40)) {
      session.Apply(step);
      const auto autophase = Count<AutophaseCounts>(session, View::kAutophase);
      const std::vector<int64_t> opcodes = ReadCounts(session, View::kInstCount);
      const int64_t total = session.state().instructions;
      EXPECT_EQ(std::accumulate(opcodes.begin() + 3, opcodes.end(), int64_t{0}), total);
      EXPECT_EQ(autophase["TotalInsts"], total);
      EXPECT_EQ(Count<FeatureCounts>(session, View::kFeatures)["Instructions"], total);
      EXPECT_EQ(autophase["BeginPhi"], autophase["BB03Phi"] + autophase["BBHiPhi"]);
      EXPECT_EQ(autophase["BeginPhi"] + autophase["BBNoPhi"], opcodes[1]);
    }
  }
}

class CounterTest : public testing::TestWithParam<Sample> {};

TEST_P(CounterTest, GivesTheSameStepByStepAsFromScratch) {
  const Session start = Open(GetParam().name, GetParam().flags);
  for (int round = 0; round < Rounds(); ++round) {
    Rng rng(2000 + round);
    auto [module, runner] = InProcess(start);
    Fingerprinter fingerprinter(*module);
    Counter counter;
    for (const std::string& step : RandomSteps(start, rng, 45)) {
      runner.Run(step, *module);
      const Fingerprint print = fingerprinter.Take();
      if (rng.Chance(0.2)) continue;
      ASSERT_EQ(counter.Instructions(print).values, Counter().Instructions(print).values) << step;
      ASSERT_EQ(counter.Autophase(print).values, Counter().Autophase(print).values) << step;
      ASSERT_EQ(counter.Features(print, *module).values, Counter().Features(print, *module).values)
          << step;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, CounterTest, testing::ValuesIn(Samples()),
                         testing::PrintToStringParamName());

TEST(Features, DescribeLoopsAccessesArithmeticAndCalls) {
  const TempDir scratch;
  Session session = Open(scratch.Write("loops.c", R"(
    typedef float Four __attribute__((vector_size(16)));
    float table[100];
    void log_value(int);
    static int twice(int x) { return 2 * x; }
    float walk(float* restrict a, const int* index, long n, long stride, Four* v, void (*f)(void)) {
      float sum = 0;
      for (long i = 0; i < n; i++)
        for (long j = 0; j < 8; j++) sum += a[j] * a[3 * j] / a[j * stride] + table[index[j]] + a[i];
      for (long i = 0; i < 100; i++) log_value(twice(i));
      while (*index) f();
      *v = *v + *v;
      return sum;
    })"),
                         {"-ffp-contract=off"});
  session.Apply("function(sroa)");
  const auto features = Count<FeatureCounts>(session, View::kFeatures);
  std::map<std::string_view, int64_t> nonzero;
  for (size_t i = 0; i < kFeatureNames.size(); ++i) {
    const bool is_size =
        kFeatureNames[i].starts_with("Instr") || kFeatureNames[i].starts_with("Larg");
    if (features.values[i] != 0 && !is_size) nonzero[kFeatureNames[i]] = features.values[i];
  }
  const std::map<std::string_view, int64_t> expected = {
      {"DefinedFunctions", 2},       {"LocalFunctions", 1},
      {"SingleUseFunctions", 1},     {"Loops", 4},
      {"LoopsAtDepth1", 3},          {"LoopsAtDepth2", 1},
      {"MaxLoopDepth", 2},           {"InnermostLoops", 3},
      {"TripCountUpTo8", 1},         {"TripCountLarger", 1},
      {"TripCountAtRunTime", 1},     {"TripCountUnknown", 1},
      {"GlobalAccesses", 1},         {"ArgumentAccesses", 9},
      {"InvariantAccesses", 2},      {"UnitStrideAccesses", 2},
      {"ConstantStrideAccesses", 1}, {"RunTimeStrideAccesses", 1},
      {"IrregularAccesses", 1},      {"PointerArguments", 4},
      {"NoAliasArguments", 1},       {"FloatOperations", 6},
      {"FloatOperationsInLoops", 5}, {"FloatDivisions", 1},
      {"FloatRecurrences", 2},       {"VectorOperations", 1},
      {"VectorAccesses", 3},         {"MaxVectorBits", 128},
      {"CallsToDefined", 1},         {"CallsToDeclared", 1},
      {"CallsIndirect", 1},          {"CallsInLoops", 3}};
  EXPECT_EQ(nonzero, expected);
}

}  // namespace
}  // namespace passgym::test
