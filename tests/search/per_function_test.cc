// The default search for size. What all strategies share is in conformance_test.cc.

#include <gtest/gtest.h>

#include "base/text.h"
#include "search/apply.h"
#include "search/credit.h"
#include "search/tune.h"
#include "tests/support/runnable.h"
#include "tests/support/searches.h"

namespace passgym::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

TEST(Credit, ChargesACallerForTheCalleeThatVanishedIntoIt) {
  const CallGraph graph({{"caller", {.calls = {{"callee", 1}}}}, {"callee", {}}, {"other", {}}});
  const std::vector<Move> moves = {{.reach = {"callee"}}, {.reach = {"other"}}};
  std::map<Functions, double> gains;
  for (const Credit& credit :
       AssignCredit(moves, {.functions = {{"caller", 100}, {"callee", 50}, {"other", 30}}},
                    {.functions = {{"caller", 170}, {"other", 27}}}, graph)) {
    gains[credit.reach] = credit.gain;
  }
  EXPECT_EQ(gains, (std::map<Functions, double>{{{"callee", "caller"}, -20}, {{"other"}, 3}}));
}

TEST(PerFunction, BeatsRandomSearchWithAProgramThatWorksAndReplays) {
  const TempDir scratch;
  TuneOptions options{.job = {.program = DataFile("inventory.c"), .output = scratch / "tuned.o"},
                      .budget = 60};
  const Report report = Tune(options);
  EXPECT_THAT(report.passes, HasSubstr("passgym-only<"));
  const std::string object = Read(scratch / "tuned.o");
  EXPECT_EQ(StockSize(object), report.cost);
  ASSERT_TRUE(RunShell(report.command).status.ok());
  EXPECT_EQ(Digest::Of(Read(scratch / "tuned.o")), Digest::Of(object));
  EXPECT_EQ(Apply(options.job, report.passes).cost, report.cost);
  EXPECT_EQ(Apply(options.job, report.plan).passes, report.passes);
  EXPECT_EQ(RunWith(object, ""), RunWith(ObjectOf(Read(DataFile("inventory.c"))), ""));

  options.jobs = 3;
  options.job.service.cache_mb = 0;
  EXPECT_EQ(Tune(options).ToJson(), report.ToJson());
  options = {.job = {.program = DataFile("inventory.c")}, .strategy = "random", .budget = 60};
  EXPECT_LT(report.cost, Tune(options).cost);
}

TEST(PerFunction, TriesOnlyValidPipelinesOnEveryKindOfInput) {
  for (const Sample& sample : Samples()) {
    if (sample.name.starts_with("dataset://")) continue;
    SCOPED_TRACE(sample.label);
    EXPECT_EQ(Tried({.job = {sample.name, sample.flags}, .budget = 24}).size(), 24);
  }
}

// A call through the procedure linkage table may reach other code, and clobbers registers.
TEST(PerFunction, TriesIpraOnlyWhereThereIsALocalFunction) {
  const auto tried = [](const std::vector<std::string>& flags) {
    return Tried({.job = {DataFile("inventory.c"), flags}, .budget = 14});
  };
  EXPECT_THAT(tried({"-fPIC"}), Contains(HasSubstr("enable-ipra")));
  EXPECT_THAT(tried({"-Dstatic="}), Each(Not(HasSubstr("enable-ipra"))));
}

TEST(PerFunction, KeepsToWhatTheFlagsAndTheTargetPrescribe) {
  const auto tried = [](const std::string& flags) {
    return Join(Tried({.job = {DataFile("clamp.c"), Split(flags, ' ')}, .budget = 14}), " ");
  };
  const std::string usually = tried("-DNOTHING");
  for (const auto& [flags, word] : std::vector<std::pair<std::string, std::string>>{
           {"--target=aarch64-linux-gnu", "enable-ipra"},
           {"-fzero-call-used-regs=all", "enable-ipra"},
           {"-fcf-protection=full", "outliner"},
           {"-mfunction-return=thunk-extern", "outliner"},
           {"-fpatchable-function-entry=2", "outliner"},
           {"-fomit-frame-pointer", "frame-pointer"},
           {"-mllvm --split-spill-mode=speed", "split-spill-mode"}}) {
    EXPECT_NE(usually.find(word), std::string::npos) << word;
    EXPECT_EQ(tried(flags).find(word), std::string::npos) << flags;
  }
}

// Each helper is large and used often, so that leaving it out of line would pay.
TEST(RequiredInlining, SurvivesEveryStrategy) {
  const TempDir scratch;
  const std::string source = scratch.Write("forced.c", R"(
    #include <string.h>
    #define FORCED static inline __attribute__((always_inline))
    void use(void*, ...);
    FORCED void* caller(void) { return __builtin_return_address(0); }
    FORCED void trace(void) { use(caller(), 1, 2, 3); use(0, 4, 5, 6); }
    FORCED void copy(char* to, const char* from) { strcpy(to, from); use(to, 1, 2, 3); }
    FORCED void inner(void) { use(0, 7, 8, 9); use(0, 9, 8, 7); }
    FORCED void poke(void) { inner(); inner(); }
    FORCED void ordinary(void) { use(0, 1, 1, 1, 1); use(0, 2, 2, 2, 2); use(0, 3, 3, 3, 3); }
    #define F(n) void f##n(const char* s) { char b[n]; copy(b, s); trace(); ordinary(); }
    F(16) F(32) F(48) F(64)
    __attribute__((section(".ram"))) void flash(void) { poke(); poke(); poke(); })");
  const JobOptions job{
      .program = source, .flags = {"-D_FORTIFY_SOURCE=2"}, .output = scratch / "out.ll"};
  for (const char* strategy : {"per-function", "greedy", "genetic"}) {
    SCOPED_TRACE(strategy);
    const Report report = Tune({.job = job, .strategy = strategy, .budget = 40});
    const std::string ir = Read(*job.output);
    EXPECT_THAT(
        ir, Not(testing::ContainsRegex("call [^\n]*@(caller|trace|copy|inner|poke|strcpy)\\(")));
    EXPECT_THAT(ir, HasSubstr("@__strcpy_chk("));
    EXPECT_EQ(Apply(job, Join(report.actions, " ")).cost, report.cost);
    if (strategy == std::string("per-function")) EXPECT_THAT(ir, HasSubstr("@ordinary("));
  }
}

TEST(PerFunction, KeepsToTheUsersActions) {
  const std::vector<std::string> tried = Tried({.job = {.program = DataFile("inventory.c")},
                                                .budget = 30,
                                                .actions = Entries({"sink", "mergefunc"})});
  EXPECT_THAT(tried, Contains(HasSubstr("sink")));
  EXPECT_THAT(tried, Each(Not(testing::ContainsRegex(
                         "passgym-(option|attribute|never|always|except)|gvn-hoist"))));
}

struct SizeCase {
  std::string file;
  std::vector<std::string> flags;
  double at_most;
};

// Each is smaller with a loop rotated or unrolled, which -Oz does to none.
TEST(PerFunction, ReachesTheSizesThatOtherLevelsAndCompilersDo) {
  for (auto [file, flags, at_most] :
       std::vector<SizeCase>{{"const_nest.c", {"--target=x86_64-linux-gnu"}, 6},
                             {"splat4.c", {"--target=aarch64-linux-gnu"}, 36},
                             {"avr_walk.c", {"--target=avr", "-mmcu=atmega328p"}, 44},
                             {"fixed_loop.c", {"--target=aarch64-linux-gnu"}, 36}}) {
    Append(flags, {"-fno-asynchronous-unwind-tables", "-fno-unwind-tables"});
    const Report report = Tune({.job = {DataFile("size/" + file), flags}, .budget = 60});
    EXPECT_GT(report.baseline, at_most) << file;
    EXPECT_LE(report.cost, at_most) << file;
  }
}

}  // namespace
}  // namespace passgym::test
