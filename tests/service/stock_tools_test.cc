// Stock opt and clang reproduce every state, and the baseline is plain clang's, byte for byte.

#include <regex>
#include <set>

#include <gtest/gtest.h>

#include "base/text.h"
#include "datasets/kernels/kernel.h"
#include "env/action_sets.h"
#include "env/objective.h"
#include "service/compiler/preconditions.h"
#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

std::string Replay(const Session& session, const std::string& output) {
  const TempDir scratch;
  const RunResult result = RunShell(ReplayCommand(*session.unit(), session.pipeline(),
                                                  session.service()->options(), scratch / output));
  EXPECT_TRUE(result.status.ok());
  // LLVM warns of a loop hint that it could not follow.
  if (!plan::MayAskForOptions(session.pipeline().Text())) EXPECT_EQ(result.err, "");
  return Read(scratch / output);
}

// The first line names the file that the module was read from.
std::string Body(const std::string& ir) { return ir.substr(ir.find('\n')); }

class StockToolsTest : public testing::TestWithParam<Sample> {};

TEST_P(StockToolsTest, GiveTheSameIrAndObject) {
  const Session start = Open(GetParam().name, GetParam().flags);
  for (int round = 0; round < Rounds(); ++round) {
    SCOPED_TRACE(round);
    Rng rng(100 + round);
    Session session = Restart(start);
    session.Apply(RandomSteps(session, rng, rng.Between(0, 45)));
    ASSERT_EQ(Body(session.Read(View::kIr)), Body(Replay(session, "out.ll")));
    const std::string object = Replay(session, "out.o");
    EXPECT_EQ(session.Measure().size, StockSize(object));
    EXPECT_EQ(Digest::Of(session.Export(Format::kObject)), Digest::Of(object));
    if (std::ranges::count(GetParam().flags, "-g") == 0) {
      EXPECT_EQ(session.Measure().object, Digest::Of(object));
    }
  }
}

TEST_P(StockToolsTest, GiveTheSameIrWherePassesAreLeftOut) {
  const Session start = Open(GetParam().name, GetParam().flags);
  std::vector<std::string> guarded;
  for (const plan::Action& pass : PassActions()) {
    const std::string_view step = pass.passes;
    if (PreconditionOf(step.substr(step.find('(') + 1, step.rfind(')') - step.find('(') - 1))) {
      guarded.emplace_back(step);
    }
  }
  ASSERT_GT(guarded.size(), 10U);
  for (int round = 0; round < (Rounds() + 2) / 3; ++round) {
    Rng rng(200 + round);
    Session session = Restart(start);
    for (const std::string& step : guarded) {
      session.Apply(step);
      session.Apply(RandomSteps(session, rng, 1));
    }
    ASSERT_EQ(Body(session.Read(View::kIr)), Body(Replay(session, "out.ll"))) << round;
  }
}

// With options, hints, versions and a profile among the steps.
TEST_P(StockToolsTest, GiveTheSameIrAndObjectForSpeed) {
  std::vector<std::string> flags = GetParam().flags;
  if (flags.empty()) flags = {"-march=x86-64-v3"};
  const Session start = OpenForSpeed(GetParam().name, flags, {.max_growth = 200});
  Problem problem = ProblemOf(start);
  for (int round = 0; round < (Rounds() + 1) / 2; ++round) {
    SCOPED_TRACE(round);
    Rng rng(Digest::Of(GetParam().label).low + round);
    Session session = Restart(start);
    if (rng.Chance(0.5)) session.Apply(problem.StepFor({.passes = "profile"}));
    if (rng.Chance(0.5)) session.Apply(problem.StepFor({.passes = "specialize"}));
    session.Apply(problem.StepFor({.passes = "baseline-early,baseline-inline"}));
    session.Apply(RandomSteps(session, rng, 8));
    session.Apply(problem.StepFor({.passes = "baseline-late"}));
    ASSERT_EQ(Body(session.Read(View::kIr)), Body(Replay(session, "out.ll")));
    const Digest object = Digest::Of(Replay(session, "out.o"));
    EXPECT_EQ(Digest::Of(session.Export(Format::kObject)), object);
    if (std::ranges::count(flags, "-g") == 0) EXPECT_EQ(session.Measure().object, object);
    EXPECT_EQ(problem.Check(session), start.unit()->program.CanRun());
  }
}

INSTANTIATE_TEST_SUITE_P(, StockToolsTest, testing::ValuesIn(Samples()),
                         testing::PrintToStringParamName());

std::string PlainClang(const std::string& file, const std::vector<std::string>& flags,
                       plan::Goal goal = plan::Goal::kSize) {
  std::vector<std::string> command = {Tool("clang"), "--no-default-config", "--sysroot=/", "-w"};
  Append(command, flags);
  Append(command, {goal == plan::Goal::kSize ? "-Oz" : "-O3", "-c", file, "-o", "-"});
  return MustRun(command);
}

// Plain clang numbers new private labels on from its front end's (.Lstr.14), where `opt` starts
// again (.Lstr.1). All else is compared.
std::string WithoutLabelNumbers(const std::string& object) {
  const std::string listing = MustRun({Tool("llvm-readobj"), "--relocations", "-"}, object);
  return MustRun({Tool("llvm-objcopy"), "--strip-all", "--remove-section=.rel*", "-"}, object) +
         std::regex_replace(listing, std::regex(R"(\.Lstr\.\d+)"), ".Lstr");
}

void ExpectPlainClang(const std::string& file, const std::vector<std::string>& flags,
                      plan::Goal goal = plan::Goal::kSize) {
  SCOPED_TRACE(file + " " + Join(flags, " "));
  const Session start = goal == plan::Goal::kSize ? Open(file, flags) : OpenForSpeed(file, flags);
  Session baseline = BaselineSession(start.service(), start.unit());
  const std::string object = PlainClang(file, flags, goal);
  EXPECT_EQ(baseline.Measure().size, StockSize(object));
  EXPECT_EQ(Digest::Of(CompilePlainly(*start.unit(), Format::kObject, {})), Digest::Of(object));
  const std::string replayed = baseline.Export(Format::kObject);
  EXPECT_EQ(baseline.Measure().object, Digest::Of(replayed));
  EXPECT_TRUE(replayed == object || WithoutLabelNumbers(replayed) == WithoutLabelNumbers(object));
}

TEST(Baseline, IsPlainClangsObjectUnderRandomFlags) {
  const std::vector<std::vector<std::string>> choices = {
      {"-fPIC", "-fno-pic", "-fPIE"},
      {"-march=haswell", "-march=znver4", "-mno-sse3"},
      {"-ffunction-sections", "-fdata-sections", "-fno-addrsig"},
      {"-ffast-math", "-ffp-contract=fast", "-fno-math-errno"},
      {"-fno-builtin", "-fno-inline", "-fno-unroll-loops", "-fno-slp-vectorize"},
      {"-fstack-protector-strong", "-fcf-protection", "-fno-omit-frame-pointer"},
      {"-fvisibility=hidden", "-fno-plt", "-fno-asynchronous-unwind-tables", "-fwrapv"},
      {"-mcmodel=large", "-mcmodel=medium", "-femulated-tls", "-O2"},
  };
  for (int round = 0; round < 3 * Rounds(); ++round) {
    Rng rng(round);
    std::vector<std::string> flags;
    for (const auto& choice : choices) {
      if (rng.Chance(0.4)) flags.push_back(rng.Pick(choice));
    }
    ExpectPlainClang(DataFile(round % 3 == 0 ? "shapes.cpp" : "inventory.c"), flags);
  }
}

TEST(Baseline, ForSpeedIsPlainClangsObjectAtO3) {
  const TempDir scratch;
  ExpectPlainClang(DataFile("shapes.cpp"), {"-fPIC"}, plan::Goal::kSpeed);
  ExpectPlainClang(DataFile("inventory.c"), {"-ffp-contract=fast", "-falign-loops=32"},
                   plan::Goal::kSpeed);
  ExpectPlainClang(DataFile("clamp.c"), {"--target=aarch64-linux-gnu"}, plan::Goal::kSpeed);
  ExpectPlainClang(DataFile("clamp.c"), {"-fno-vectorize", "-fno-unroll-loops"},
                   plan::Goal::kSpeed);
  for (const KernelFamily& family : KernelFamilies()) {
    ExpectPlainClang(scratch.Write("kernel.c", GenerateKernel(family, 3).source), {"-march=znver4"},
                     plan::Goal::kSpeed);
  }
}

TEST(Baseline, IsPlainClangsObjectOnOtherTargets) {
  for (const char* target : {"aarch64-linux-gnu", "thumbv7m-none-eabi", "armv7-linux-gnueabihf",
                             "wasm32", "riscv32-unknown-elf", "i686-linux-gnu"}) {
    ExpectPlainClang(DataFile("clamp.c"), {std::string("--target=") + target});
  }
}

TEST(Baseline, OfIrIsClangsObjectForThePreparedIr) {
  const TempDir scratch;
  Session start = Open(DataFile("from-clang-14.ll"));
  const std::string prepared = scratch.Write("prepared.bc", start.Export(Format::kBitcode));
  EXPECT_EQ(BaselineSession(start.service(), start.unit()).Measure().object,
            Digest::Of(PlainClang(prepared, {"--target=x86_64-pc-linux-gnu"})));
}

TEST(Baseline, UsesTheVectorLibrary) {
  const TempDir scratch;
  const std::string source = scratch.Write("waves.c", R"(double sin(double);
    void f(double* a) { a[0] = sin(a[0]); a[1] = sin(a[1]); a[2] = sin(a[2]); a[3] = sin(a[3]); })");
  const std::vector<std::string> flags = {"-fveclib=libmvec", "-ffast-math", "-march=haswell"};
  ExpectPlainClang(source, flags);
  const Session start = Open(source, flags);
  EXPECT_THAT(Replay(BaselineSession(start.service(), start.unit()), "out.s"),
              testing::HasSubstr("_ZGV"));
}

// The inliner is warier of a cold function once some pass has asked for the profile summary.
TEST(StockTools, AgreeOnWhetherTheProfileSummaryIsCached) {
  const TempDir scratch;
  const Session start = Open(scratch.Write("cold.c", R"(int g(int);
    __attribute__((cold)) static int rare(int a) { return g(g(g(g(g(g(a) + 1) * 3) + a) + 5) + a); }
    int f(int a) { return rare(a); })"),
                             {"-mllvm", "-force-remove-attribute=minsize"});
  std::set<std::string> outcomes;
  for (const char* first : {"forceattrs", "forceattrs,require<profile-summary>"}) {
    Session parent = Restart(start);
    parent.Apply(first);
    Session session = parent.Fork();
    session.Apply("cgscc(inline)");
    EXPECT_EQ(Body(session.Read(View::kIr)), Body(Replay(session, "out.ll")));
    outcomes.insert(session.Read(View::kIr));
  }
  EXPECT_EQ(outcomes.size(), 2);
}

TEST(Baseline, LeavesAloneWhatTheSourceMarksOptnone) {
  const TempDir scratch;
  ExpectPlainClang(
      scratch.Write("slow.c", "__attribute__((optnone)) int f(int a) { return a + 0; }"), {});
}

}  // namespace
}  // namespace passgym::test
