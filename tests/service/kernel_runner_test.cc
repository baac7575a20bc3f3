// Candidates here are other C sources, so that each is wrong in exactly one known way.

#include <format>

#include <gtest/gtest.h>

#include "datasets/kernels/kernel.h"
#include "service/runner/disposable.h"
#include "service/runner/loaded_code.h"
#include "tests/support/runnable.h"

namespace passgym::test {
namespace {

using testing::HasSubstr;

constexpr const char* kRight = "for (int i = 0; i < n; i++) out[i] = 3 * in[i];";

struct Bench {
  explicit Bench(const std::string& source, const std::string& rest = kMapTable,
                 const Liberties& liberties = {}, const std::string& extension = ".c")
      : session(
            OpenForSpeed(WriteManifest(scratch, source, rest, extension), {}, {.memory_mb = 300})),
        problem(ProblemOf(session, liberties)) {}

  void Check(const std::string& source) { problem.bed().Check(ObjectOf(source)); }

  TempDir scratch;
  Session session;
  Problem problem;
};

TEST(KernelRunner, NamesEveryKindOfMisbehaviourAndGoesOn) {
  Bench bench(MapKernel(kRight));
  for (const auto& [fault, kind, detail] : std::vector<std::array<std::string, 3>>{
           {"out[23] ^= 1;", "wrong_output", "n=24: out[23] is "},
           {"if (n == 25) out[0]++;", "wrong_output", "n=25: out[0]"},
           {"if (n == 1) out[0]++;", "wrong_output", "n=1: out[0]"},
           {"((int*)in)[0]++;", "wrong_output", "in[0]"},
           {"if (in == out) out[0]++;", "wrong_output", "out in the place of in"},
           {"out[n] = 0;", "wrong_output", "a write outside out"},
           {"out[-1] = 0;", "wrong_output", "a write outside out"},
           {"out[0] += in[n + 16];", "crash", "Segmentation fault"},
           {"write(2, \"oh dear\", 7); abort();", "crash", "Aborted, after: oh dear"},
           {"for (;;) {}", "timeout", "no end in"},
#ifndef __SANITIZE_ADDRESS__  // ASan ends the child in its own way on these two.
           {"exit(0);", "crash", "exit status 0"},
           {"for (;;) *(char*)malloc(1 << 28) = 1;", "crash", "Segmentation fault"},
#endif
           {"void nowhere(void); nowhere();", "fatal_error", "nothing defines nowhere"}}) {
    const std::string source = "#include <unistd.h>\n" + MapKernel(kRight + fault);
    EXPECT_THAT([&] { bench.Check(source); }, Rejects(kind, detail)) << fault;
  }
  bench.Check(MapKernel("while (n--) out[n] = in[n] + 2 * in[n];"));
  EXPECT_EQ(bench.session.service()->statistics().starts, 1);
}

// Each check places the code anew, and its place decides whether libgcc 12 reads its unwind tables.
TEST(KernelRunner, NamesAMissingSymbolWhereverTheCodeIsPlaced) {
  Bench bench(MapKernel(kRight));
  const std::string object = ObjectOf(MapKernel("void nowhere(void); nowhere();"));
  for (int placement = 0; placement < 40; ++placement) {
    ASSERT_THAT([&] { bench.problem.bed().Check(object); }, Rejects("nothing defines nowhere"));
  }
}

TEST(KernelRunner, ComparesOnSeveralInputs) {
  Bench bench(MapKernel(kRight));
  // Right only for as long as the content stays that of its first call.
  EXPECT_THAT(
      [&] {
        bench.Check(MapKernel(std::string(kRight) + R"(static int first = -1;
    if (first < 0) first = in[0] + 101 * in[1];
    if (n == 24 && first != in[0] + 101 * in[1]) out[0]++;)"));
      },
      Rejects("n=24: out[0]"));
}

TEST(KernelRunner, TheBaselinesScratchMemoryDoesNotMakeACandidateRight) {
  const auto through_heap = [](const std::string& fill) {
    return MapKernel("volatile int* t = malloc(4 * n + 64); for (int i = 0; i < n; i++) " + fill +
                     "; for (int i = 0; i < n; i++) out[i] = t[16 + i]; free((void*)t);");
  };
  Bench bench(through_heap("t[16 + i] = in[i]"));
  EXPECT_THAT([&] { bench.Check(through_heap("")); }, Rejects("wrong_output"));
}

TEST(KernelRunner, ComparesExternalVariablesThatHoldNoAddress) {
  const auto counting = [](const std::string& amount) {
    return "long total; void* last;\n" + MapKernel("last = &total; total += " + amount + ";");
  };
  Bench bench(counting("n"));
  bench.Check(counting("n"));
  EXPECT_THAT([&] { bench.Check(counting("1")); }, Rejects("the variable total"));
}

TEST(KernelRunner, TimesAShortCallOnALargeTable) {
  Bench bench("void f(int* table) { table[0]++; table[999999]++; }", R"([kernel]
    entry = "f"
    args = [{ name = "table", type = "i32", shape = [1000000], output = true }])");
  EXPECT_GT(bench.problem.BaselineCost(), 0);
}

TEST(KernelRunner, LeavesOutTheSizesThatASanitizedBaselineRejects) {
  const std::string blocks =
      "for (int i = 0; i < n; i += 8) for (int j = i; j < i + 8; j++) out[j] = in[j];";
  const std::string copy = "for (int i = 0; i < n; i++) out[i] = in[i];";
  for (const std::string& body :
       {blocks, "__builtin_assume(n % 8 == 0);" + copy,
        "if (n % 8) __builtin_unreachable();" + copy, "if (n % 8) abort();" + copy,
        "volatile int big = 2147483647; big += n % 8;" + copy,
        "int slot[1] = {0}; n += slot[n % 8];" + copy}) {
    Bench bench(MapKernel(body));
    EXPECT_THAT(bench.problem.bed().Coverage(), HasSubstr("1 case and 3 other sizes")) << body;
    bench.Check(MapKernel("if (n % 8) abort();" + copy));
    EXPECT_THAT([&] { bench.Check(MapKernel(copy + "out[0] += n == 48;")); }, Rejects("n=48"));
  }
}

TEST(KernelRunner, CheckCasesTakeThePlaceOfNearbySizes) {
  Bench bench(MapKernel(kRight), std::string(kMapTable) + "check_cases = [{ n = 1001 }]");
  bench.Check(MapKernel(std::string(kRight) + "out[0] += n == 25;"));
  EXPECT_THAT([&] { bench.Check(MapKernel(std::string(kRight) + "out[0] += n > 1000;")); },
              Rejects("n=1001"));
}

TEST(KernelRunner, PassesEveryTypeAndFillsBuffersAsTold) {
  const TempDir data;
  // The baseline aborts unless it is given exactly what the manifest says.
  const std::string source = R"(#include <stdint.h>
    #include <stdlib.h>
    short f(void* none, int8_t a, uint8_t b, int16_t c, uint16_t d, int32_t e, uint32_t g, int64_t h,
            uint64_t i, float x, double y, _Bool yes, int8_t* small, double* real, char* text) {
      if (none || a != -3 || b != 200 || c != -300 || d != 60000 || e != -70000 || g != 4000000000 ||
          h != -5000000000 || i != 5000000000 || x != 0.5f || y != 0.1 || !yes) abort();
      int seen = 0;
      for (int k = 0; k < 200; k++) {
        if (small[k] < -2 || small[k] > 1 || real[k] < 5 || real[k] > 6) abort();
        seen |= 1 << (small[k] + 2);
      }
      if (seen != 15 || (uintptr_t)small % 64 || text[0] != 'h' || text[1] != 'i') abort();
      return -7;
    })";
  Bench bench(source, std::format(R"([kernel]
    entry = "f"
    returns = "i16"
    args = [{{ name = "none", null = true }}, {{ name = "a", type = "i8", value = -3 }},
      {{ name = "b", type = "u8", value = 200 }}, {{ name = "c", type = "i16", value = -300 }},
      {{ name = "d", type = "u16", value = 60000 }}, {{ name = "e", type = "i32", value = -70000 }},
      {{ name = "g", type = "u32", value = 4000000000 }}, {{ name = "h", type = "i64", value = -5000000000 }},
      {{ name = "i", type = "u64", value = 5000000000 }}, {{ name = "x", type = "f32", value = 0.5 }},
      {{ name = "y", type = "f64", value = 0.1 }}, {{ name = "yes", type = "u8", value = 1 }},
      {{ name = "small", type = "i8", shape = ["b"], range = [-2, 1] }},
      {{ name = "real", type = "f64", shape = ["b"], range = [5, 6] }},
      {{ name = "text", type = "u8", shape = [2], file = "{}" }}])",
                                  data.Write("text", "hi there").string()));
  EXPECT_THAT([&] { bench.Check("short f() { return 7; }"); },
              Rejects("the result is 7, but the baseline's is -7"));
  bench.session.Apply(bench.problem.StepFor({.passes = "specialize,baseline"}));
  EXPECT_THAT(bench.session.Read(View::kIr), HasSubstr("@f.case0"));
  EXPECT_TRUE(bench.problem.Check(bench.session));
}

TEST(KernelRunner, FloatsAreExactUnlessTheUserOptsIn) {
  const auto scaled = [](const std::string& factor) {
    return "void f(float* x, int* k) { *k = 1000000 * " + factor + "; x[0] = 8 * " + factor + "; }";
  };
  const std::string table = R"([kernel]
    entry = "f"
    args = [{ name = "x", type = "f32", shape = [1], output = true }, { name = "k", type = "i32", shape = [1] }])";
  const std::string one_bit = "void f(float* x, int* k) { *k = 1000000; x[0] = 8.000001f; }";
  EXPECT_THAT([&] { Bench(scaled("1"), table).Check(one_bit); }, Rejects("x[0] is 8.000001"));
  Bench(scaled("1"), "flags = ['-ffast-math']\n" + table).Check(one_bit);
  Bench inexact(scaled("1"), table, {.fast_math = "fast"});
  inexact.Check(one_bit);
  EXPECT_THAT([&] { inexact.Check(scaled("1.00001")); }, Rejects("k[0]"));
  EXPECT_THAT([&] { inexact.Check(scaled("1.001")); }, Rejects("x[0]"));
  EXPECT_THAT([&] { inexact.Check("void f(float* x, int* k) { *k = 1000000; *x = 0 / 0.f; }"); },
              Rejects("nan"));
}

TEST(KernelRunner, EveryTimedCallStartsFromTheSameContent) {
  // The second works in place, and a second call on its own result would change nothing.
  for (const char* work : {"out[0] += 1000;", "out[0] = out[0] % 1000 + 1000;"}) {
    Bench bench(MapKernel(std::string("if (out[0] > 100) abort();") + work));
    bench.session.Apply("function(sroa)");
    EXPECT_GT(bench.problem.Cost(bench.session), 0) << work;
  }
}

TEST(KernelRunner, RunsCxxWithConstructorsExceptionsAndThreadLocals) {
  for (const std::string flags : {"", "flags = ['-fPIC']\n", "flags = ['-fno-pic']\n"}) {
    Bench bench(R"(#include <stdexcept>
      #include <vector>
      static std::vector<int> table(100, 7);
      static thread_local int calls = 5;
      extern "C" void f(int n, const int* in, int* out) {
        try { out[0] = table.at(200); } catch (const std::out_of_range&) { out[0] = table.at(3); }
        if (out[0] != 7 || ++calls < 6) __builtin_trap();
      })",
                flags + kMapTable, {}, ".cpp");
    if (flags.find("no-pic") == std::string::npos) {
      EXPECT_TRUE(bench.problem.Check(bench.session)) << flags;
    } else {
      EXPECT_THAT(bench.problem.bed().Obstacle(), HasSubstr("needs -fPIE"));
    }
  }
}

TEST(KernelRunner, TakesSymbolsFromTheLinkFlags) {
  const TempDir library;
  const std::string helper =
      library.Write("helper.o", ObjectOf("int twice(int x) { return 2 * x; }"));
  MustRun({Tool("llvm-ar"), "rc", library / "libhelper.a", helper});
  const std::string source = "int twice(int);\n" + MapKernel("out[0] = twice(in[0]);");
  Bench linked(source, std::format("link_flags = ['-L{}', '-lhelper']\n{}", (library / "").string(),
                                   kMapTable));
  linked.Check(MapKernel("out[0] = 2 * in[0];"));
  EXPECT_THAT([&] { Bench(source).problem.bed().Obstacle(); }, Refuses("nothing defines twice"));
}

TEST(KernelRunner, ABaselineThatFailsIsTheUsersToCorrect) {
  for (const auto& [body, words] :
       std::vector<std::array<std::string, 2>>{{"out[0] = in[n * n];", "shapes and ranges"},
                                               {"out[n] = 1;", "outside out"},
                                               {"out[0] = in[n];", "outside in"},
                                               {"out[0] = in[-1];", "outside in"},
                                               {"out[0] = rand();", "does not repeat itself"}}) {
    EXPECT_THAT([&] { Bench(MapKernel(body)).problem.bed().Obstacle(); },
                Refuses("code.toml", "n=24", words));
  }
}

TEST(KernelRunner, AKernelMayRelyOnAlignment) {
  Bench bench("typedef int four __attribute__((vector_size(16)));\nvoid f(four* v) { *v *= 3; }",
              R"([kernel]
    entry = "f"
    args = [{ name = "v", type = "i32", shape = [5], output = true }])");
  EXPECT_EQ(bench.problem.bed().Obstacle(), "");
}

TEST(KernelRunner, TheManifestMustFitTheFunction) {
  for (const auto& [source, words] : std::vector<std::array<std::string, 2>>{
           {"void g(void) {}",
            "code.toml:3: kernel.entry: the sources define no external function f; they have: g"},
           {"void f(int n, int* in) {}", "code.toml:4: kernel.args: there are 3, but f takes 2"},
           {"void f(long n, int* in, int* out) {}", "args[0]: n is passed as i32, but f takes i64"},
           {"void f(int n, int in, int* out) {}", "args[1]: in is passed as ptr"},
           {"void f(int n, int* in, float out) {}", "code.toml:5: kernel.args[2]"},
           {"float f(int n, int* in, int* out) { return 0; }", "f returns float"}}) {
    EXPECT_THAT([&] { Bench bench(source); }, Refuses(words));
  }
}

TEST(KernelRunner, AnotherMachinesCodeIsNotRun) {
  Session session = OpenForSpeed("dataset://kernels-v0/matmul/1",
                                 {"--target=aarch64-linux-gnu", "-ffreestanding"});
  Problem problem = ProblemOf(session);
  EXPECT_FALSE(problem.Check(session));
  EXPECT_THAT([&] { problem.Cost(session); },
              Refuses("cannot be timed", "another kind of machine"));
}

TEST(KernelRunner, OutlivesItsService) {
  Bench bench(MapKernel(kRight));
  bench.Check(MapKernel(kRight));
  Signal(bench.session, SIGKILL);
  EXPECT_THAT([&] { bench.Check(MapKernel("")); }, Rejects("wrong_output"));
  EXPECT_EQ(bench.session.service()->statistics().starts, 2);
}

TEST(KernelRunner, MachineCodeIsTimedOnlyOnce) {
  Bench bench(MapKernel(kRight));
  Session other = Restart(bench.session);
  bench.session.Apply("function(sroa)");
  other.Apply("function(sroa),cgscc(function-attrs)");
  ASSERT_NE(other.state().key, bench.session.state().key);
  EXPECT_EQ(bench.problem.Cost(other), bench.problem.Cost(bench.session));
}

TEST(KernelRunner, EveryFamilyRunsAndIsTimedByCase) {
  for (const KernelFamily& family : KernelFamilies()) {
    Session session =
        OpenForSpeed(std::format("dataset://kernels-v0/{}/2", family.name), {"-march=native"});
    Problem problem = ProblemOf(session);
    session.Apply(problem.StepFor({.passes = "profile,specialize,baseline"}));
    EXPECT_GT(problem.Cost(session), 0) << family.name;
    EXPECT_EQ(problem.bed().BaselineTiming().rounds.at(0).size(),
              session.unit()->program.kernel->cases.size());
  }
}

TEST(LoadedCode, LiesAtTheOffsetItIsGiven) {
  const std::string object = ObjectOf("void* f(void) { return f; }");
  const auto work = [&](Watch& /*watch*/) {
    Rng rng(0);
    std::vector<double> offsets;
    for (const size_t offset : {0, 16, 1072}) {
      const auto f =
          reinterpret_cast<uintptr_t (*)()>(LoadedCode(object, offset, nullptr, rng).Find("f"));
      offsets.push_back(static_cast<double>(f() % 4096));
    }
    return offsets;
  };
  EXPECT_THAT(RunDisposable({}, work).numbers, testing::ElementsAre(0, 16, 1072));
}

}  // namespace
}  // namespace passgym::test
