#include <cmath>
#include <format>
#include <future>
#include <mutex>

#include <gtest/gtest.h>

#include "service/compiler/codegen.h"
#include "service/compiler/llvm_options.h"
#include "service/compiler/target.h"
#include "service/cycles/estimate.h"
#include "service/cycles/function_cost.h"
#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

using Args = std::vector<std::string>;

const Args kScalar = {"-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"};
const Args kUnoptimized = {"-Xclang", "-disable-llvm-passes"};

constexpr std::string_view kAdd = R"(
  void f(long n, int* a, const int* b) { for (long i = 0; i < n; i++) a[i] += 3 * b[i]; })";

constexpr std::string_view kHash = R"(
  static inline __attribute__((always_inline)) unsigned hash(long n, const unsigned* a) {
    unsigned h = 0;
    for (long i = 0; i < n; i++) h = h * 0x6d4cfa39 + a[i];
    return h;
  })";

struct Cpu {
  std::string triple = "x86_64-unknown-linux-gnu";
  std::string name = "skylake";
  std::string flag = "-march=skylake";
};

Cpu Arm(const std::string& name) { return {"aarch64-unknown-linux-gnu", name, "-mcpu=" + name}; }

// A source at -O3, with the machine for it.
struct Compiled {
  explicit Compiled(std::string_view source, const Args& flags = {}, const Cpu& cpu = {}) {
    static std::once_flag initialized;
    std::call_once(initialized, InitializeLlvm);
    Args command = {Tool("clang"), "--no-default-config", "--target=" + cpu.triple, cpu.flag};
    command.insert(command.end(), {"-O3", "-xc"});
    command.insert(command.end(), flags.begin(), flags.end());
    command.insert(command.end(), {"-emit-llvm", "-c", "-", "-o", "-"});
    bitcode = MustRun(command, source);
    machine = CreateClangMachine(Cc1Args({"-triple", cpu.triple, "-target-cpu", cpu.name}));
  }

  double Cycles(const std::vector<AssumedCall>& calls = {}) const {
    return EstimateCycles(bitcode, *machine, calls);
  }
  // Of `f`, whose first argument is n.
  double At(int64_t n) const { return Cycles({{"f", {{0, n}}}}); }

  std::string bitcode;
  std::unique_ptr<llvm::TargetMachine> machine;
};

std::string Hash(std::string_view rest) { return std::string(kHash) + std::string(rest); }
const std::string kPlainHash = Hash("unsigned f(long n, unsigned* a) { return hash(n, a); }");

// What stock llvm-mca makes of the only loop that stock llc emits.
double StockCyclesPerIteration(const Compiled& code, const Cpu& cpu) {
  const std::string assembly = MustRun({Tool("llc"), "-o", "-"}, code.bitcode);
  const size_t start = assembly.find('\n', assembly.find("Inner Loop Header"));
  const size_t end = assembly.find('\n', assembly.find(".LBB", start));
  const auto total = [&](int iterations) {
    const std::string report =
        MustRun({Tool("llvm-mca"), "-mtriple=" + cpu.triple, "-mcpu=" + cpu.name,
                 std::format("-iterations={}", iterations)},
                assembly.substr(start, end - start) + "\n");
    return std::stod(report.substr(report.find(':', report.find("Total Cycles")) + 1));
  };
  return (total(2000) - total(1000)) / 1000;
}

TEST(Cycles, OfALoopEqualStockLlvmMcas) {
  for (const Cpu& cpu : {Cpu{}, Arm("cortex-a55"), Arm("neoverse-n1")}) {
    const Compiled code(kPlainHash, kScalar, cpu);
    cycles::RegionCost hottest;
    cycles::VisitMachineCode(
        OwnedModule(code.bitcode, "hash"), *code.machine,
        [&](const llvm::MachineFunction& function, const cycles::EmittedBlocks& blocks) {
          hottest = std::ranges::max(cycles::PriceRegions(function, blocks), {},
                                     &cycles::RegionCost::iterations);
        });
    const double stock = StockCyclesPerIteration(code, cpu);
    EXPECT_NEAR(hottest.cycles, stock, 0.02) << cpu.name;
    EXPECT_NEAR((code.At(3000) - code.At(1000)) / 2000, stock, 0.05) << cpu.name;
  }
}

TEST(Cycles, AreRepeatableAndLeaveTheMachineAlone) {
  const Compiled code(kAdd);
  const std::string object = GenerateObject(code.bitcode, *code.machine);
  const double first = code.At(1000);
  EXPECT_NE(Compiled(kAdd, {}, {.name = "znver3", .flag = "-march=znver3"}).At(1000), first);
  EXPECT_EQ(code.At(1000), first);
  // Another thread has a cache of its own.
  EXPECT_EQ(std::async(std::launch::async, [&] { return code.At(1000); }).get(), first);
  EXPECT_EQ(Compiled(kAdd, {"-g"}).At(1000), first);
  EXPECT_EQ(GenerateObject(code.bitcode, *code.machine), object);
}

TEST(Cycles, FavourAVectorLoopOnlyWhereItRuns) {
  const Compiled vector(kAdd);
  const Compiled scalar(kAdd, kScalar);
  EXPECT_LT(vector.At(4096), scalar.At(4096) / 3);
  EXPECT_LT(vector.Cycles(), scalar.Cycles() / 2);
  EXPECT_GT(vector.At(3), scalar.At(3));
}

TEST(Cycles, GrowLinearlyWithOneLoop) {
  const Args folded = {"-mllvm", "-prefer-predicate-over-epilogue=predicate-dont-vectorize"};
  for (const Cpu& cpu : {Cpu{}, Arm("neoverse-v1")}) {
    for (const Args& flags : {Args{}, kScalar, kUnoptimized, folded}) {
      const Compiled code(kAdd, flags, cpu);
      EXPECT_NEAR(code.At(1 << 20) / code.At(1 << 16), 16, 0.3) << cpu.name;
    }
  }
}

TEST(Cycles, GrowCubicallyWithAMatrixProduct) {
  const Compiled code(R"(
    void f(int n, const float* a, const float* b, float* c) {
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    })");
  EXPECT_NEAR(code.At(1024) / code.At(256), 64, 3);
}

TEST(Cycles, FollowTriangularTiledAndDoublingLoops) {
  const auto ratio = [](std::string_view loops, int64_t n, double iterations) {
    // The chain of multiplications costs the same however the loops around it are compiled.
    const Compiled code(std::format(R"(
      __attribute__((noinline)) static long min(long a, long b) {{ return a < b ? a : b; }}
      double f(long n, double x) {{ {} x = x * x * x * x * x; return x; }})",
                                    loops));
    return code.At(n) / (iterations * 16);
  };
  EXPECT_NEAR(ratio("for (long i = 0; i < n; i++) for (long j = 0; j < i; j++)", 999, 999 * 499), 1,
              0.05);
  EXPECT_NEAR(ratio("for (long t = 0; t < n; t += 64) for (long j = t, e = min(t + 64, n); j < e; "
                    "j++)",
                    1000, 1000),
              1, 0.1);
  EXPECT_NEAR(ratio("for (long w = 1; w < n; w *= 2) for (long j = 0; j < w; j++)", 4096, 4095), 1,
              0.05);
}

TEST(Cycles, AreThoseOfTheVersionThatTheArgumentsTake) {
  const Compiled code(Hash(R"(
    unsigned f(long n, unsigned* a) { return n == 61 ? hash(6100, a) : hash(n, a); })"));
  const Compiled plain(kPlainHash);
  EXPECT_NEAR(code.At(61) / plain.At(6100), 1, 0.05);
  EXPECT_NEAR(code.At(600) / plain.At(600), 1, 0.05);
  EXPECT_DOUBLE_EQ(code.Cycles({{"f", {{0, 61}}}, {"f", {{0, 600}}}}),
                   std::sqrt(code.At(61)) * std::sqrt(code.At(600)));
}

TEST(Cycles, CountCalleesWithTheirArguments) {
  const Compiled code(Hash(R"(
    __attribute__((noinline)) unsigned f(long n, unsigned* a) { return hash(n, a); }
    unsigned data[5000];
    int main(void) { for (int i = 0; i < 7; i++) data[i] = f(5000, data); })"));
  EXPECT_NEAR(code.Cycles() / code.At(5000), 7, 0.1);
}

TEST(Cycles, TakeAnUnknownSizeToBe100) {
  const double hundred = Compiled(kPlainHash).At(100);
  EXPECT_EQ(Compiled(kPlainHash).Cycles(), hundred);
  const Compiled loaded(Hash("unsigned f(long* n, unsigned* a) { return hash(*n, a); }"));
  EXPECT_NEAR(loaded.Cycles() / hundred, 1, 0.05);
  const Compiled range(R"(
    unsigned f(long* a, long* end) {
      unsigned h = 0;
      while (a != end) h = h * 0x6d4cfa39 + *a++;
      return h;
    })");
  EXPECT_NEAR(range.Cycles() / hundred, 1, 0.1);
}

TEST(Cycles, AreNotLoweredByMovingValuesToMemory) {
  Compiled code(kPlainHash, kScalar);
  const double in_registers = code.At(10000);
  code.bitcode = MustRun({Tool("opt"), "-passes=reg2mem", "-o", "-"}, code.bitcode);
  EXPECT_GT(code.At(10000), 2 * in_registers);
}

TEST(Cycles, AreNotLoweredByUnrollingALoopThatDataEnds) {
  const auto cycles = [](int copies) {
    return Compiled(std::format(R"(
      double f(double x, const int* a) {{
        _Pragma("unroll {}") for (int i = 0; i < 64 && a[i]; i++) x = x / (x + 1);
        return x;
      }})",
                                copies))
        .Cycles();
  };
  EXPECT_NEAR(cycles(4) / cycles(1), 1, 0.15);
  EXPECT_NEAR(cycles(64) / cycles(1), 1, 0.15);
}

TEST(Cycles, FollowAFlagThatCarriesAnEarlierDecision) {
  // Clang leaves the scope of `value` through a switch on where to go next.
  const Compiled code(R"(
    double f(long n, double x, const int* a) {
      for (long i = 0; i < n; i++) {
        int value = a[i];
        if (value == 7) break;
        x = x / value;
      }
      return x;
    })",
                      kUnoptimized);
  EXPECT_GT(code.At(20), 3 * code.At(2));
}

TEST(Cycles, ChargeForTheBytesOfALibraryCopy) {
  const Compiled code("void f(long n, char* a, char* b) { __builtin_memcpy(a, b, n); }");
  EXPECT_NEAR(code.At(1 << 20) / code.At(1 << 19), 2, 0.01);
}

TEST(Cycles, DependOnTheCpu) {
  EXPECT_GT(Compiled(kAdd, {}, Arm("cortex-a55")).At(4096),
            1.5 * Compiled(kAdd, {}, Arm("neoverse-v2")).At(4096));
}

TEST(Cycles, WorkOnOtherTargets) {
  for (const Cpu& cpu :
       std::vector<Cpu>{{"x86_64-unknown-linux-gnu", "x86-64", "-march=x86-64"},
                        {"x86_64-pc-windows-msvc", "x86-64", "-march=x86-64"},
                        {"i686-unknown-linux-gnu", "silvermont", "-march=silvermont"},
                        Arm("generic"),
                        {"arm64-apple-macosx14.0.0", "apple-m1", "-mcpu=apple-m1"},
                        {"thumbv7em-unknown-none-eabi", "cortex-m7", "-mcpu=cortex-m7"},
                        {"riscv64-unknown-linux-gnu", "sifive-x280", "-mcpu=sifive-x280"},
                        {"powerpc64le-unknown-linux-gnu", "pwr9", "-mcpu=pwr9"},
                        {"s390x-unknown-linux-gnu", "z15", "-march=z15"}}) {
    const Compiled code(kAdd, {}, cpu);
    EXPECT_NEAR(code.At(1 << 18) / code.At(1 << 16), 4, 0.02) << cpu.triple;
    const Compiled scalar(kAdd, kScalar, cpu);
    EXPECT_NEAR(scalar.At(4000) / scalar.At(1000), 4, 0.05) << cpu.triple;
  }
}

TEST(Cycles, RefuseATargetWithNoModelAndACallThatDoesNotFit) {
  const Compiled wasm(kAdd, {}, {"wasm32-unknown-unknown", "generic", "-mcpu=generic"});
  EXPECT_THAT([&] { wasm.Cycles(); }, Refuses("scheduling model", "wasm32", "-mcpu"));
  const Compiled code(kAdd);
  EXPECT_THAT([&] { code.Cycles({{"absent", {}}}); }, Refuses("absent"));
  EXPECT_THAT([&] { code.Cycles({{"f", {{1, 5}}}}); }, Refuses("integer argument", "1"));
  EXPECT_THAT([&] { code.Cycles({{"f", {{3, 5}}}}); }, Refuses("integer argument", "3"));
}

TEST(Cycles, PriceAwkwardCode) {
  const double empty = Compiled("void f(void) {}").Cycles();
  EXPECT_THAT(empty, testing::AllOf(testing::Ge(1), testing::Lt(5)));
  EXPECT_EQ(Compiled("int no_code;").Cycles(), 1);
  for (
      const char* source : {
          "struct Guard { ~Guard(); }; int g(int);"
          "int f(int n) { Guard guard; try { if (g(n)) throw n; } catch (int e) { return g(e); }"
          "  return 0; }",
          "int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }",
          "struct T { T *l, *r; }; int f(T* t) { return t ? f(t->l) * f(t->r) + 1 : 1; }",
          R"(int f(int n) { asm volatile("imul %0, %0; imul %0, %0; cpuid" : "+r"(n)); return n; })",
          "void f(volatile int* p) { for (;;) ++*p; }",
          "void g(); void f(int n, volatile int* p) { if (*p) goto in;"
          "  while (n-- > 0) { g(); in: ++*p; } }",
          "void f(char* p) { static void* to[] = {&&a, &&b}; a: *p++ = 1; goto *to[*p]; b:; }",
          "void f(void (*g)(int), int n) { for (int i = 0; i != n; i += 7) g(i); }",
      }) {
    for (Args flags : {Args{}, kUnoptimized}) {
      flags.emplace_back("-xc++");
      EXPECT_THAT(Compiled(source, flags).Cycles(),
                  testing::AllOf(testing::Gt(empty), testing::Lt(1e12)))
          << source;
    }
  }
}

}  // namespace
}  // namespace passgym::test
