// The passes that treat functions one by one, and the sizes that guide them.

#include <gtest/gtest.h>

#include "base/text.h"
#include "plan/function_names.h"
#include "plan/llvm_options.h"
#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;

Session AfterPasses(const std::string& source, const std::string& passes,
                    const std::vector<std::string>& flags = {}) {
  const TempDir scratch;
  Session session = Open(scratch.Write("code.c", source), flags);
  session.Apply(session.service()->CheckPasses(passes));
  return session;
}

FunctionList FunctionsOf(Session session) { return ParseFunctions(session.Read(View::kFunctions)); }

constexpr const char* kLoops = R"(
  int a(int* p, int n, int k) { int t = 0; while (n--) t += p[n] * (k * k); return t; }
  int b(int* p, int n, int k) __asm__("odd<name>();");
int b(int* p, int n, int k) {
  int t = 1;
  while (n--) t ^= p[n] * (k * k);
  return t;
})";

TEST(Scope, GivesEachFunctionWhatItsOwnPassesWould) {
  const std::string odd = plan::PipelineName("odd<name>();");
  for (const auto& [before, passes, after] : std::vector<std::array<std::string, 3>>{
           {"function(", "sroa,gvn", ")"},
           {"cgscc(function(", "sroa,loop-mssa(licm)", "))"},
           {"function(sroa,loop-mssa(loop-rotate,", "licm", "))"}}) {
    const auto with = [&](const std::string& inner) {
      return FunctionsOf(AfterPasses(kLoops, before + inner + after));
    };
    const FunctionList all = with(passes);
    const FunctionList none = with("passgym-only<nobody>(" + passes + ")");
    ASSERT_NE(all.at("a").digest, none.at("a").digest);
    ASSERT_NE(all.at(odd).digest, none.at(odd).digest);
    for (const std::string& scope :
         {"passgym-only<nobody;" + odd + ">", std::string("passgym-except<a>")}) {
      const FunctionList mixed = with(scope + "(" + passes + ")");
      EXPECT_EQ(mixed.at("a").digest, none.at("a").digest);
      EXPECT_EQ(mixed.at(odd).digest, all.at(odd).digest);
    }
  }
  EXPECT_THAT([] { AfterPasses(kLoops, "passgym-only<a>(globaldce)"); }, Refuses("passgym-only"));
}

TEST(Scope, StoredPipelinesKeepNamingTheSameFunctions) {
  EXPECT_EQ(plan::PipelineName("luaH_get.1"), "luaH_get.1");
  EXPECT_EQ(plan::PipelineName("operator<"), "operator@015c04feee5c");
  const std::string odd = "odd<name>();";
  const auto digest = [&](const std::string& name) {
    return FunctionsOf(AfterPasses(kLoops, "function(passgym-only<" + name + ">(sroa))"))
        .at(plan::PipelineName(odd))
        .digest;
  };
  EXPECT_EQ(digest(plan::HashedName(odd)), digest(plan::PipelineName(odd)));
  EXPECT_NE(digest(plan::HashedName(odd)), digest("a"));
}

TEST(Attribute, LeavesTheFramePointerToAssemblyThatMayUseIt) {
  const auto ir = [](const std::string& source) {
    return std::string(AfterPasses(source, "passgym-attribute<frame-pointer>").Read(View::kIr));
  };
  EXPECT_THAT(ir("void g(void); void f(void) { g(); }"), HasSubstr(R"("frame-pointer"="all")"));
  EXPECT_THAT(ir(R"(void f(void) { __asm__("xorl %%ebp, %%ebp" ::: "rbp"); })"),
              Not(HasSubstr("frame-pointer")));
  EXPECT_THAT([] { AfterPasses(kLoops, "passgym-attribute<nounwind>"); }, Refuses("nounwind"));
}

TEST(InlineHints, SettleOnlyWhatTheSourceLeavesOpen) {
  const std::string source = R"(
    void use(void*, ...);
    static void large(int n) { use(0, n, 1); use(0, n, 2); use(0, n, 3); use(0, n, 4); }
    static __attribute__((noinline)) void kept(void) { use(0); }
    static __attribute__((target("avx2"))) void wide(void) { use(0); }
    static int small(int n) { return n + 1; }
    static inline __attribute__((always_inline)) int forced(int n) { return n + 2; }
    static inline __attribute__((always_inline)) void* room(int n) { return __builtin_alloca(n); }
    void f(int n) { large(n); large(small(n)); large(forced(n)); kept(); wide(); use(room(n)); })";
  const auto left = [&](const std::string& hint) {
    return FunctionsOf(AfterPasses(source, hint + ",default<Oz>"));
  };
  EXPECT_THAT(left("no-op-module"), ElementsAre(Key("f"), Key("kept"), Key("large"), Key("wide")));
  EXPECT_THAT(left("passgym-always-inline<large;kept;wide>"),
              ElementsAre(Key("f"), Key("kept"), Key("wide")));
  EXPECT_THAT(
      left("passgym-never-inline<small;forced;room>"),
      ElementsAre(Key("f"), Key("forced"), Key("kept"), Key("large"), Key("small"), Key("wide")));
}

TEST(FunctionSizes, DoNotDependOnWhichOthersAreAskedFor) {
  for (const Sample& sample : Samples()) {
    SCOPED_TRACE(sample.label);
    Session session = Open(sample.name, sample.flags);
    session.Apply(session.unit()->baseline);
    const int64_t whole = session.Measure().size;
    std::vector<std::string> names;
    for (const auto& [name, facts] : ParseFunctions(session.Read(View::kFunctions)))
      names.push_back(name);
    const FunctionCosts together = session.SizeFunctions(names).all;
    for (const std::string& name : {names.front(), names.back()}) {
      EXPECT_GT(together.at(name), 0) << name;
      EXPECT_EQ(session.SizeFunctions({name}).all.at(name), together.at(name)) << name;
    }
    EXPECT_EQ(StockSize(session.Object()), whole);
  }
}

TEST(FunctionSizes, FollowTheObjectThroughUnwindEntriesAndTables) {
  const std::string source = R"(void g(int, double);
    void f(int n) { switch (n) { case 0: g(3, 1.5); case 1: g(4, 2.5); case 2: g(n, 0); case 3: g(9, 0);
                                 case 4: g(7, 1); case 5: g(2, 2); case 9: g(1, 3); } g(5, 5); })";
  std::set<double> sizes;
  std::set<double> rests;
  for (const char* attribute : {"no-red-zone", "frame-pointer", "no-jump-tables", "no-minsize"}) {
    Session session =
        AfterPasses(source, std::format("default<Oz>,function(passgym-attribute<{}>)", attribute));
    const double size = session.SizeFunctions({"f"}).all.at("f");
    sizes.insert(size);
    rests.insert(static_cast<double>(session.Measure().size) - size);
  }
  EXPECT_GT(*sizes.rbegin() - *sizes.begin(), 20);
  EXPECT_LE(*rests.rbegin() - *rests.begin(), 4);  // The unwind table's padding.
}

// One service takes them all in turn, so this also shows that none outlasts its session.
TEST(SizeOptions, GiveTheSizeThatClangDoesAndLeaveNoTrace) {
  const Session start = Open(DataFile("inventory.c"), {}, {.cache_mb = 0});
  const Digest plain = BaselineSession(start.service(), start.unit()).Measure().object;
  std::set<int64_t> sizes;
  for (const plan::Decision& decision : plan::Decisions()) {
    if (!decision.IsOption() || !decision.Serves(plan::Goal::kSize)) continue;
    for (const plan::Alternative& alternative : decision.alternatives) {
      SCOPED_TRACE(alternative.name);
      const std::vector<std::string> options = plan::Pipeline{{*alternative.AsStep()}}.Options();
      EXPECT_THAT(plan::LastingOptions(options), IsEmpty());
      Session session = BaselineSession(start.service(), start.unit());
      for (const std::string& option : options) session.Apply(plan::OptionPass(option));
      EXPECT_EQ(session.Measure().size, StockSize(session.Export(Format::kObject)));
      sizes.insert(session.Measure().size);
      EXPECT_EQ(BaselineSession(start.service(), start.unit()).Measure().object, plain);
    }
  }
  EXPECT_GT(sizes.size(), 5);
}

TEST(SizeOptions, ForTheBackEndShareStatesButNotSizes) {
  const Session start = Open(DataFile("inventory.c"));
  Session plain = BaselineSession(start.service(), start.unit());
  Session other = plain.Fork();
  other.Apply(plan::OptionPass("-disable-lsr"));
  EXPECT_EQ(other.state().key, plain.state().key);
  EXPECT_NE(other.Measure().object, plain.Measure().object);
}

}  // namespace
}  // namespace passgym::test
