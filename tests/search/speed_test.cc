// Tuning for speed. How much it gains is for the benchmarks: nothing here depends on a time.

#include <gtest/gtest.h>

#include "base/text.h"
#include "search/apply.h"
#include "search/tune.h"
#include "tests/support/runnable.h"

namespace passgym::test {
namespace {

using testing::Contains;
using testing::Not;

void ExpectToReplay(const Report& report, const std::filesystem::path& output) {
  const Digest written = Digest::Of(Read(output));
  std::filesystem::remove(output);
  const RunResult replay =
      RunShell("cd " + ShellCommand({output.parent_path()}) + " && " + report.command);
  ASSERT_TRUE(replay.status.ok()) << replay.err;
  EXPECT_EQ(Digest::Of(Read(output)), written);
}

TEST(TuneForSpeed, ReportsEachCaseAndReplays) {
  const TempDir scratch;
  const Report report =
      Tune({.job = {"dataset://kernels-v0/exo/28", {"-march=native"}, "runtime", scratch / "out.o"},
            .budget = 8});
  EXPECT_TRUE(report.checked);
  EXPECT_DOUBLE_EQ(report.speedup.value().value(), report.baseline / report.cost);
  EXPECT_GE(report.speedup.value().low, 1);
  EXPECT_THAT(Names(report.cases), testing::ElementsAre("M=16 N=64 K=80", "M=13 N=52 K=64"));
  ExpectToReplay(report, scratch / "out.o");
}

TEST(TuneForSpeed, AGainWithinNoiseIsNoGain) {
  const auto beats = [](const std::vector<double>& speedups) {
    Job::Outcome outcome{.timing = Timing()};
    for (const double speedup : speedups) outcome.timing->rounds.push_back({{speedup, 1}});
    return outcome.Beats({.cost = 1});
  };
  EXPECT_TRUE(beats({1.10, 1.11, 1.09, 1.10}));
  EXPECT_FALSE(beats({1.5, 0.9, 1.2, 1.0}));
  EXPECT_FALSE(beats({1.005, 1.005, 1.005}));
}

TEST(TuneForSpeed, WithNoBudgetWritesPlainClangsObject) {
  const TempDir scratch;
  const std::string manifest =
      WriteManifest(scratch, MapKernel("while (n--) out[n] = in[n] / 3;"), kMapTable);
  const Report report = Tune({.job = {manifest, {}, "runtime", scratch / "out.o"}, .budget = 0});
  EXPECT_EQ(report.cost, report.baseline);
  EXPECT_EQ(Read(scratch / "out.o"), MustRun({Tool("clang"), "--no-default-config", "--sysroot=/",
                                              "-O3", "-c", scratch / "code.c", "-o", "-"}));
}

TEST(TuneForSpeed, CyclesRepeatForAnyProcessorAndSpecialiseUnlessToldNotTo) {
  const TempDir scratch;
  TuneOptions options{.job = {"dataset://kernels-v0/transpose/8",
                              {"--target=aarch64-linux-gnu", "-mcpu=cortex-a72", "-ffreestanding"},
                              "cycles",
                              scratch / "out.o"},
                      .budget = 12};
  const Report report = Tune(options);
  EXPECT_LT(report.cost, report.baseline);
  EXPECT_FALSE(report.checked);
  EXPECT_THAT(report.actions, Contains("specialize"));
  ExpectToReplay(report, scratch / "out.o");
  EXPECT_EQ(Apply(options.job, Join(report.actions, " ")).cost, report.cost);
  EXPECT_EQ(Apply(options.job, report.passes).cost, report.cost);
  options.job.service.cache_mb = 0;
  EXPECT_EQ(Tune(options).ToJson(), report.ToJson());

  options.job.liberties.specialize = false;
  EXPECT_THAT(Tune(options).passes, Not(testing::HasSubstr("passgym-specialize")));
}

TEST(TuneForSpeed, SeveralSourcesBecomeOneObject) {
  const TempDir scratch;
  scratch.Write("main.c", R"(#include <stdio.h>
    static int twice(int x) { return 2 * x; }
    int length(const char*); float sum(long, float*);
    int main(int count, char** words) { printf("%d %g\n", twice(length("four")), sum(1, &(float){3})); })");
  scratch.Write("sub dir/length.cpp", R"(#include <cstring>
    static int twice(int x) { return x; }
    extern "C" int length(const char* text) { return twice(std::strlen(text)); })");
  scratch.Write("sum.ll", Read(DataFile("float-sum.ll")));
  const std::string manifest =
      scratch.Write("all.toml", "sources = ['main.c', 'sub dir/length.cpp', 'sum.ll']\n[program]");
  for (const char* objective : {"size", "runtime"}) {
    const Report report =
        Apply({manifest, {}, objective, scratch / "out.o"}, "profile specialize baseline");
    EXPECT_TRUE(report.checked);
    EXPECT_EQ(RunWith(Read(scratch / "out.o"), ""), "8 3\n");
    ExpectToReplay(report, scratch / "out.o");
  }
  scratch.Write("sum.ll", "define i32 @main() { ret i32 0 }");
  EXPECT_THAT([&] { Apply({manifest}, ""); }, Refuses("all.toml", "do not link", "main"));
}

}  // namespace
}  // namespace passgym::test
