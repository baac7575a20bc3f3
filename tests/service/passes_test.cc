// Our own passes, and LLVM options as steps.

#include <gtest/gtest.h>

#include "env/action_sets.h"
#include "plan/llvm_options.h"
#include "tests/support/runnable.h"

namespace passgym::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Session After(const std::string& source, const std::vector<std::string>& steps,
              const std::vector<std::string>& flags = {}) {
  const TempDir scratch;
  Session session = OpenForSpeed(scratch.Write("code.c", source), flags);
  for (const std::string& step : steps) {
    session.Apply(StepsOf(MakeActions({{{step}}}, *session.service()), session));
  }
  return session;
}

std::string IrAfter(const std::string& source, const std::vector<std::string>& steps,
                    const std::vector<std::string>& flags = {}) {
  return After(source, steps, flags).Read(View::kIr);
}

constexpr const char* kSpecializeF = "passgym-specialize<f|0=24;1:96;2:96|0=7;1:28;2:28>";

// Every size, with the output at every distance from the input, and then in `table`.
constexpr const char* kEveryCall = R"(#include <stdio.h>
  extern int table[128];
  void f(int n, const int* in, int* out);
  int main(void) {
    static int memory[128];
    for (int n = 0; n < 30; n++) for (int shift = -30; shift <= 31; shift++) {
      unsigned hash = 0;
      for (int i = 0; i < 128; i++) table[i] = memory[i] = i * i % 17;
      f(n, memory + 40, shift == 31 ? table + 1 : memory + 40 + shift);
      for (int i = 0; i < 128; i++) hash = hash * 31 + memory[i] + 7 * table[i];
      printf("%u\n", hash);
    }
  })";

struct Specialized {
  const char* label;
  const char* source;
  bool is_restricted;
};

TEST(Specialize, KeepsEveryCallRightAndRestrictsOnlyWhatItCanTest) {
  for (const auto& [label, source, is_restricted] : std::vector<Specialized>{
           {"plain", "void f(int n, int* a, int* b) { while (n--) b[n] = a[0] + a[n]; }", true},
           {"helper", R"(static __attribute__((noinline)) int at(int* a, int i) { return a[i]; }
             void f(int n, int* a, int* b) { for (int i = 0; i < n; i++) b[i] = at(a, n - 1 - i); })",
            true},
           {"variable", R"(void f(int n, int* a, int* b) {
             for (int i = 0; i < n; i++) b[i] = table[i] + a[i]; })",
            true},
           {"recursive", R"(void f(int n, int* a, int* b) {
             if (n > 0) { b[n - 1] += a[0]; f(n - 1, a + 1, b); } })",
            true},
           {"pointer in a variable", R"(int* where = table; void f(int n, int* a, int* b) {
             for (int i = 0; i < n; i++) b[i] = where[i] + a[i]; })",
            false},
           {"pointer in a union", R"(union { long bits; int* p; } where = {.p = table};
             void f(int n, int* a, int* b) { for (int i = 0; i < n; i++) b[i] = where.p[i] + a[i]; })",
            false},
           {"replaceable callee", R"(__attribute__((weak)) int at(int i) { return table[i]; }
             void f(int n, int* a, int* b) { for (int i = 0; i < n; i++) b[i] = at(i) + a[i]; })",
            false}}) {
    SCOPED_TRACE(label);
    const std::string whole = std::string("int table[128];\n") + source;
    Session session = After(whole, {kSpecializeF}, {"-g"});
    EXPECT_THAT(session.Read(View::kIr), HasSubstr("@f.case1("));
    EXPECT_EQ(session.Read(View::kIr).find("ptr noalias") != std::string::npos, is_restricted);
    session.Apply("default<O3>");
    EXPECT_EQ(RunWith(session.Export(Format::kObject), kEveryCall),
              RunWith(ObjectOf(whole), kEveryCall));
  }
}

TEST(Specialize, TakesTheVersionExactlyWhenTheBuffersAreApart) {
  // Only in a version is n a constant.
  Session session = After("int f(int n, char* a, char* b) { return __builtin_constant_p(n); }",
                          {"passgym-specialize<f|0=5;1:3;2:2>", "baseline"});
  EXPECT_EQ(RunWith(session.Export(Format::kObject), R"(#include <stdio.h>
    int f(int, char*, char*);
    int main(void) {
      char m[16];
      for (int shift = -3; shift <= 4; shift++) printf("%d", f(5, m + 8, m + 8 + shift));
      printf(" %d", f(4, m, m + 8));
    })"),
            "11000011 0");
}

TEST(Specialize, RoundsNewConstantsAsTheProcessorWould) {
  const std::string source =
      "void f(int n, float* y) { for (int i = 0; i < n; i++) y[i] = i * 0.1f + 0.3f; }";
  const std::string main = R"(#include <stdio.h>
    void f(int, float*);
    int main(void) { float y[61]; f(61, y); for (int i = 0; i < 61; i++) printf("%a ", y[i]); })";
  for (const char* march : {"-march=x86-64", "-march=native"}) {
    Session session = After(source, {"passgym-specialize<f|0=61>", "baseline"}, {march});
    EXPECT_EQ(RunWith(session.Export(Format::kObject), main),
              RunWith(ObjectOf(source, {"-xc", "-O3", march}), main));
  }
}

TEST(Specialize, LeavesAloneWhatDoesNotFit) {
  const std::string source = MapKernel("while (n--) out[n] = in[n];");
  EXPECT_FALSE(After(source, {kSpecializeF, kSpecializeF}).history().back().changed);
  for (const char* step : {"passgym-specialize<g|0=1>", "passgym-specialize<f|3=1>",
                           "passgym-specialize<f|0:8>", "passgym-specialize<f|1=5>"}) {
    EXPECT_FALSE(After(source, {step}).history().back().changed) << step;
  }
  EXPECT_THAT([&] { After(source, {"passgym-specialize<f|n=1>"}); }, Refuses("passgym-specialize"));
}

constexpr const char* kTwoLoops = R"(
  void f(int n, int* a) { for (int i = 0; i < n; i++) a[i] *= 3; }
  void g(int n, short* a) { for (int i = 0; i < n; i++) a[i] *= 3; })";

std::string IrWithHint(const std::string& source, const std::string& hint) {
  return IrAfter(source, {"baseline-early", "baseline-inline", hint, "baseline-late"},
                 {"-march=skylake-avx512"});
}

TEST(LoopHints, SteerTheVectorizerForOneFunctionOrAll) {
  const std::string one = IrWithHint(kTwoLoops, "passgym-loops<width=2;function=g>");
  EXPECT_THAT(one, testing::AllOf(HasSubstr("<2 x i16>"), HasSubstr("<8 x i32>")));
  EXPECT_THAT(IrWithHint(kTwoLoops, "passgym-loops<width=1;interleave=1>"), Not(HasSubstr(" x i")));
  EXPECT_THAT(IrWithHint(kTwoLoops, "passgym-loops<bits=512>"), HasSubstr("<16 x i32>"));
  EXPECT_THAT(IrWithHint(kTwoLoops, "fold-tail"), HasSubstr("llvm.masked.store"));
  EXPECT_THAT([] { IrWithHint(kTwoLoops, "passgym-loops<width=wide>"); }, Refuses("width=wide"));
}

TEST(LoopHints, UnrollAndJamMakesOneInnerLoopDoSeveralRows) {
  const std::string ir = IrWithHint(R"(void f(float a[restrict 64][300], float* restrict sums) {
    for (int i = 0; i < 64; i++) { float s = 0; for (int j = 0; j < 300; j++) s += a[i][j]; sums[i] = s; }
  })",
                                    "jam=4");
  EXPECT_THAT(ir, HasSubstr("store <4 x float>"));
}

TEST(LoopHints, AForcedWidthNeverReordersAFloatSum) {
  for (const char* step :
       {"function(passgym-loops<width=8>)", "passgym-option<force-vector-width=8>"}) {
    Session session = OpenForSpeed(DataFile("float-sum.toml"));
    session.Apply(std::vector<std::string>{step, "default<O3>"});
    EXPECT_THAT(session.Read(View::kIr), Not(HasSubstr("x float>"))) << step;
  }
}

TEST(LoopHints, LeaveNoLeaveToReorderInTheIr) {
  const std::string sums = R"(
    float f(int n, float* a) { float s = 0; while (n--) s += a[n]; return s; }
    void g(int n, float* restrict a, float* restrict s) { while (n--) *s += a[n]; })";
  for (const char* first : {"dce", "baseline-early", "baseline"}) {
    EXPECT_THAT(IrAfter(sums, {first, "width=8"}), Not(HasSubstr("vectorize.width"))) << first;
  }
  EXPECT_THAT(IrAfter(sums, {"passgym-fast-math<reassoc>", "baseline-early", "width=8"}),
              HasSubstr("vectorize.width"));
  EXPECT_THAT(IrWithHint("void f(int n, float* restrict a, float* b) { for (int i = 0; i < n; i++) "
                         "a[i] = b[i] + b[i + 1]; }",
                         "width=2"),
              HasSubstr("fadd <2 x float>"));
}

TEST(Profile, GivesTheBranchWeightsOfTheCases) {
  const TempDir scratch;
  Session session = OpenForSpeed(WriteManifest(
      scratch, MapKernel("for (int i = 0; i < n; i++) if (i < 5) out[i] = in[i];"), kMapTable));
  const std::string step = ProblemOf(session).StepFor({.passes = "profile"});
  Session changed = Restart(session);
  session.Apply(step);
  EXPECT_THAT(session.Read(View::kIr), HasSubstr(R"(!"branch_weights", i32 5, i32 19})"));
  EXPECT_THAT(session.Read(View::kIr), HasSubstr(R"(!"branch_weights", i32 24, i32 1})"));

  changed.Apply(std::vector<std::string>{"default<O3>", step});
  EXPECT_FALSE(changed.history().back().changed);
}

TEST(Profile, FindsTheArgumentsThatMostCallsOfABusyFunctionHave) {
  const TempDir scratch;
  const Session session =
      OpenForSpeed(WriteManifest(scratch, R"(#include <stdlib.h>
    int rare(int n) { int s = 0; while (n--) s += n; return s; }
    int busy(int salt, long n, signed char sign) { int s = 0; while (n--) s ^= salt * sign; return s; }
    int main(int count, char** words) {
      int s = rare(3);
      for (int i = 0; i < 100; i++) s += busy(i, i % 10 ? atoi(words[1]) : 5, -1);
      return s & 1;
    })",
                                 "[program]\ncases = [{ args = [61] }, { args = [33] }]"));
  EXPECT_EQ(ProblemOf(session).StepFor({.passes = "specialize"}),
            "passgym-specialize<busy|1=61;2=-1|1=33;2=-1>");
  EXPECT_EQ(ProblemOf(session, {.specialize = false}).StepFor({.passes = "profile,specialize"}),
            "no-op-module");
}

TEST(Options, HoldForTheWholeRunWhereverTheyStand) {
  const std::string forced = IrAfter(kTwoLoops, {"-force-vector-width=2", "baseline"});
  EXPECT_THAT(forced, ContainsRegex("<2 x i16>"));
  Session late = After(kTwoLoops, {"baseline", "-force-vector-width=16", "-force-vector-width=2"});
  EXPECT_TRUE(late.history().back().changed);
  EXPECT_EQ(late.Read(View::kIr).substr(late.Read(View::kIr).find("define")),
            forced.substr(forced.find("define")));
  EXPECT_THAT(late.pipeline().Options(),
              ElementsAre("-force-vector-width=2", "-hints-allow-reordering=false"));
}

TEST(Options, NeverLeakIntoAnotherSession) {
  const Session start = After(kTwoLoops, {}, {"-march=haswell"});
  const auto object = [&](const std::vector<std::string>& options) {
    const auto service = std::make_shared<Service>(ServiceOptions{.cache_mb = 0});
    Digest last;
    for (const std::string& option : options) {
      Session session(service, start.unit());
      session.Apply(std::vector{option.empty() ? "no-op-module" : plan::OptionPass(option),
                                std::string("default<O3>")});
      last = session.Measure().object;
    }
    return last;
  };
  const Digest plain = object({""});
  for (const char* option :
       {"-disable-lsr", "-force-vector-interleave=1", "-align-all-functions=8", "-regalloc=fast"}) {
    EXPECT_NE(object({option}), plain) << option;
    EXPECT_EQ(object({option, ""}), plain) << option;
    EXPECT_EQ(object({"", option}), object({option})) << option;
  }
}

TEST(Options, OfTheKnobsResetWithoutANewProcess) {
  for (const char* kernel : {"stencil/1", "branchy/1", "matmul/1"}) {
    const Session start = OpenForSpeed(std::string("dataset://kernels-v0/") + kernel,
                                       {"-march=znver4"}, {.cache_mb = 0});
    const auto object = [&](const std::vector<std::string>& options) {
      Session session(start.service(), start.unit(), options);
      session.Apply(
          "function(sroa,loop(loop-rotate,indvars),simplifycfg,loop(loop-interchange)),default<"
          "O3>");
      return session.Measure().object;
    };
    const Digest plain = object({});
    plan::Pipeline all;
    for (const plan::Action& action : DefaultActions(plan::Goal::kSpeed)) {
      if (plan::LastingOptions(plan::Pipeline{{action.passes}}.Options()).empty())
        all.steps.push_back(action.passes);
    }
    const Digest turned = object(all.Options());
    EXPECT_NE(turned, plain);
    EXPECT_EQ(object({}), plain);
    EXPECT_EQ(object(all.Options()), turned);
    EXPECT_EQ(start.service()->statistics().starts, 1);
  }
}

TEST(Options, AreRefusedBeforeAnythingRuns) {
  Service service;
  EXPECT_THAT([&] { MakeActions({{{"-no-such-option"}}}, service); }, Refuses("no-such-option"));
  EXPECT_THAT([&] { MakeActions({{{"-unroll-count=many"}}}, service); }, Refuses("many"));
  EXPECT_THAT([&] { MakeActions({{{"-filter-print-funcs=f(1)"}}}, service); }, Refuses("-mllvm"));
}

}  // namespace
}  // namespace passgym::test
