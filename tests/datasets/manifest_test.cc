#include "datasets/manifest.h"

#include <format>

#include <gtest/gtest.h>

#include "base/text.h"
#include "datasets/dataset.h"
#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

constexpr std::string_view kGemm = R"(sources = ["a.c"]

[kernel]
entry = "gemm"
args = [
  { name = "a", type = "f32", shape = ["n", "n + 1"] },
  { name = "c", type = "U8", shape = [4], output = true },
  { name = "n", type = "i64" },
]
cases = [{ n = 61 }, { n = 128 }]
)";

void ExpectGemm(const Program& program) {
  ASSERT_TRUE(program.kernel);
  const KernelCall& call = *program.kernel;
  EXPECT_EQ(call.entry, "gemm");
  EXPECT_EQ(call.returns, std::nullopt);
  ASSERT_THAT(Names(call.arguments), ElementsAre("a", "c", "n"));
  ASSERT_THAT(call.cases, ElementsAre(Case{{"n", 61}}, Case{{"n", 128}}));
  EXPECT_THAT(call.check_cases, IsEmpty());
  const Argument& a = call.arguments[0];
  const Argument& c = call.arguments[1];
  EXPECT_EQ(a.Bytes(call.cases[0]), 4 * 61 * 62);
  EXPECT_EQ(a.low.text() + " " + a.high.text(), "-1 1");
  EXPECT_FALSE(a.output);
  EXPECT_EQ(c.type, ScalarType::kU8);
  EXPECT_EQ(c.low.text() + " " + c.high.text(), "0 100");
  EXPECT_TRUE(c.output);
  EXPECT_TRUE(call.arguments[2].IsInteger());
}

// Works in a scratch directory, with the manifest and its files one level down.
class Manifest : public testing::Test {
 protected:
  Manifest() {
    fs::current_path(scratch_ / "");
    fs::create_directory("my dir");
    for (const char* name : {"a.c", "b.cpp", "c.ll", "config.h", "libfoo.a"}) Write(name, "");
    Write("data.bin", "12345678");
  }
  ~Manifest() override {
    std::error_code ignored;
    fs::current_path(previous_, ignored);
  }

  void Write(const std::string& name, std::string_view content) const {
    scratch_.Write("my dir/" + name, content);
  }

  Program Load(std::string_view text, const std::vector<std::string>& flags = {}) const {
    Write("m.toml", text);
    return FindProgram("my dir/m.toml", flags);
  }

  // The message, less the manifest's name.
  std::string Complaint(std::string_view text) const {
    constexpr std::string_view kPrefix = "my dir/m.toml:";
    try {
      Load(text);
    } catch (const InputError& error) {
      const std::string message = error.what();
      if (message.starts_with(kPrefix)) return message.substr(kPrefix.size());
      return "unplaced: " + message;
    }
    return "accepted";
  }

  // Each row is a text to put between `before` and `after`, and the start of the complaint.
  void ExpectComplaints(const std::string& before, const std::string& after,
                        const std::vector<std::pair<std::string, std::string>>& rows) const {
    for (const auto& [text, start] : rows) {
      EXPECT_THAT(Complaint(before + text + after), testing::StartsWith(start)) << text;
    }
  }

 private:
  TempDir scratch_;
  fs::path previous_ = fs::current_path();
};

TEST_F(Manifest, NamesSourcesAndFlags) {
  const Program program = Load(R"(format_version = 1
    sources = ["b.cpp", "a.c", "c.ll"]
    flags = ["-DA", "-MD"])",
                               {"-Imine"});
  EXPECT_EQ(program.name, "my dir/b.cpp");
  EXPECT_EQ(program.language, Language::kCxx);
  EXPECT_EQ(program.manifest, "my dir/m.toml");
  EXPECT_THAT(program.more_sources, ElementsAre("my dir/a.c", "my dir/c.ll"));
  EXPECT_THAT(program.flags, ElementsAre("-DA", "-Imine"));
  EXPECT_FALSE(program.kernel || program.main);
}

TEST_F(Manifest, IsFoundInTheCurrentDirectoryInAnyLetterCase) {
  Write("M.TOML", "sources = 'a.c'\nflags = '-I.'\n[program]");
  fs::current_path("my dir");
  const Program program = FindProgram("M.TOML");
  EXPECT_EQ(program.name, "a.c");
  EXPECT_THAT(program.flags, ElementsAre("-I."));
  EXPECT_EQ(program.main->directory, fs::current_path());
}

TEST_F(Manifest, PathsInFlagsStartFromIt) {
  const Program program = Load(R"(sources = "a.c"
    flags = ["-Iinc", "-I", "..", "-I/abs", "-I=/usr", "-isystem", "sys", "-iquoteq", "-idirafter",
             "late", "-include", "config.h", "-include", "stdint.h", "-imacrosconfig.h",
             "-include-pch", "p.pch", "@opts", "-mllvm", "-Inot", "-D", "a.c"])");
  EXPECT_THAT(
      program.flags,
      ElementsAre("-Imy dir/inc", "-I", "my dir/..", "-I/abs", "-I=/usr", "-isystem", "my dir/sys",
                  "-iquotemy dir/q", "-idirafter", "my dir/late", "-include", "my dir/config.h",
                  "-include", "stdint.h", "-imacrosmy dir/config.h", "-include-pch", "my dir/p.pch",
                  "@my dir/opts", "-mllvm", "-Inot", "-D", "a.c"));
}

TEST_F(Manifest, PathsInLinkFlagsBecomeAbsolute) {
  const Program program = Load(R"(sources = "a.c"
    link_flags = ["-Llib", "libfoo.a", "-l", "a.c"]
    [program]
    link_flags = "-lm")");
  const std::string directory = fs::canonical("my dir");
  EXPECT_THAT(program.link_flags,
              ElementsAre("-L" + directory + "/lib", directory + "/libfoo.a", "-l", "a.c", "-lm"));
}

TEST_F(Manifest, DescribesAKernel) { ExpectGemm(Load(kGemm)); }

TEST_F(Manifest, MayBeSavedOnWindows) {
  ExpectGemm(Load(std::string(kByteOrderMark) + Join(Split(kGemm, '\n'), "\r\n\r\n")));
}

TEST_F(Manifest, MayUseArraysOfTables) {
  ExpectGemm(Load(R"(sources = "a.c"
    [kernel]
    entry = "gemm"
    returns = "void"
    [[kernel.args]]
    name = "a"
    type = "f32"
    shape = ["n", "n + 1"]
    [[kernel.args]]
    name = "c"
    type = "u8"
    shape = 4
    output = true
    [[kernel.args]]
    name = "n"
    type = "i64"
    [[kernel.cases]]
    n = 61
    [[kernel.cases]]
    n = 128)"));
}

TEST_F(Manifest, GivesRangesFilesNullsAndDefaults) {
  const KernelCall call = *Load(R"(sources = "a.c"
    [kernel]
    entry = "f"
    returns = "F64"
    link_flags = ["-lm"]
    args = [
      { name = "context", null = true },
      { name = "other", type = "null" },
      { name = "n", type = "i32", value = 2 },
      { name = "alpha", type = "f32", value = 0.5 },
      { name = "index", type = "i32", shape = "n", range = [0, "n - 1"] },
      { name = "data", type = "u16", shape = ["n"], file = "data.bin" },
    ]
    check_cases = [{ n = 4 }, { alpha = -3 }])")
                               .kernel;
  EXPECT_EQ(call.returns, ScalarType::kF64);
  EXPECT_TRUE(call.arguments[0].null && call.arguments[1].null);
  EXPECT_EQ(call.arguments[4].high.Evaluate({{"n", 9}}), 8);
  EXPECT_EQ(call.arguments[5].content, "12345678");
  EXPECT_THAT(call.cases, ElementsAre(Case{{"n", 2}, {"alpha", 0.5}}));
  EXPECT_THAT(call.check_cases,
              ElementsAre(Case{{"n", 4}, {"alpha", 0.5}}, Case{{"n", 2}, {"alpha", -3}}));
}

TEST_F(Manifest, AnEmptyProgramTableRunsMainOnce) {
  const MainCall call = *Load("sources = 'a.c'\n[program]").main;
  EXPECT_EQ(call.directory, fs::canonical("my dir"));
  EXPECT_THAT(call.cases, ElementsAre(FieldsAre(IsEmpty(), "")));
  EXPECT_THAT(call.check_cases, IsEmpty());
  EXPECT_TRUE(call.compares_stdout);
  EXPECT_FALSE(call.compares_stderr);
}

TEST_F(Manifest, AProgramsCasesDefaultToItsArgumentsAndInput) {
  const MainCall call = *Load(R"(sources = "a.c"
    [program]
    args = ["-n", 10]
    stdin = "data.bin"
    cases = [{}, { args = "a b" }]
    check_cases = [{ args = [], stdin = "a.c" }]
    compare = ["stderr", "status"])")
                             .main;
  EXPECT_THAT(call.cases, ElementsAre(FieldsAre(ElementsAre("-n", "10"), "12345678"),
                                      FieldsAre(ElementsAre("a b"), "12345678")));
  EXPECT_THAT(call.check_cases, ElementsAre(FieldsAre(IsEmpty(), "")));
  EXPECT_FALSE(call.compares_stdout);
  EXPECT_TRUE(call.compares_stderr);
}

TEST_F(Manifest, MistakesInSourcesArePlaced) {
  ExpectComplaints(
      "", "",
      {
          {"", "1: sources: missing"},
          {"\nsources = [a.c]", "2: not valid TOML: "},
          {"sources = [}", "1: not valid TOML: "},
          {"sources = été.c", "1: not valid TOML: "},
          {"source = 'a.c'", "1: source: unknown key; choose from format_version, sources, flags,"},
          {"format_version = 2\nnovelty = 1", "1: format_version: version 2 needs a newer passgym"},
          {"format_version = '1'", "1: format_version: must be a whole number, not a string"},
          {"sources = []", "1: sources: needs at least one file"},
          {"sources = ['a.c',\n3]", "2: sources[1]: must be a string, not a whole number"},
          {"sources = ['z.c']", "1: sources[0]: my dir/z.c: cannot read: No such file"},
          {"sources = '.'", "1: sources: my dir/.: not a regular file"},
          {"sources = ''", "1: sources: the path is empty"},
          {R"(sources = "a.c\u0000")", "1: sources: has a null character"},
          {"sources = ['a.c', 'config.h']", "1: sources[1]: my dir/config.h: not a"},
          {"sources = ['a.c', './a.c']", "1: sources[1]: my dir/./a.c is listed twice"},
          {"sources = ['b.cpp', 'a.c']\nflags = '-xc++'", "1: sources[1]: -x can change"},
      });
}

TEST_F(Manifest, MistakesInFlagsAndTablesArePlaced) {
  ExpectComplaints(
      "sources = 'a.c'\n", "",
      {
          {"flags = '-DA=1 -DB=2'", "2: flags: write several flags as a list"},
          {"flags = ['-I']", "2: flags[0]: -I needs a value"},
          {"flags = ['-S']", "2: flags: my dir/a.c: with -S"},
          {"link_flags = ['util.o']",
           "2: link_flags[0]: " + fs::canonical("my dir").string() + "/util.o: no such"},
          {"kernel = 'f'", "2: kernel: must be a table, not a string"},
          {"[kernel]", "2: kernel.entry: missing"},
          {"[kernel]\n[program]", "3: program: a manifest has [kernel] or [program], not both"},
          {"[kernel]\nentry = 'f'", "2: kernel: nothing to compare"},
          {"[kernel]\nentry = 'f'\nreturns = 'int'", "4: kernel.returns: unknown type 'int'"},
      });
}

TEST_F(Manifest, MistakesInAnArgumentArePlaced) {
  Write("x.npy", "\x93NUMPY");
  const std::string a = "name = 'a', type = 'u8', ";
  const std::string place = "8: kernel.args[2].";
  ExpectComplaints(
      R"(sources = "a.c"
    [kernel]
    entry = "f"
    returns = "i32"
    args = [
      { name = "n", type = "i32", value = 9 },
      { name = "x", type = "f32", value = 1 },
      {)",
      "}]",
      {
          {"type = 'u8'", place + "name: missing"},
          {"name = 'a'", place + "type: missing"},
          {"name = 'a b'", place + "name: 'a b' is not a C identifier"},
          {"name = 'n', type = 'u8'", place + "name: 'n' names two arguments"},
          {"name = 'a', type = 'float'", place + "type: unknown type 'float'; choose from i8, u8,"},
          {"name = 'a', type = 'null', null = false", place + "null: is false, but"},
          {a + "size = 3", place + "size: unknown key; choose from name, type, shape,"},
          {a + "value = 256", place + "value: a = 256 is not a value of u8"},
          {a + "output = true", place + "output: applies only to a buffer"},
          {a + "range = [0, 1]", place + "range: applies only to a buffer"},
          {a + "null = true, shape = [1]", place + "shape: does not apply to a null pointer"},
          {a + "shape = [1], output = 'yes'",
           place + "output: must be true or false, not a string"},
          {a + "shape = [1], value = 1", place + "value: applies only to a scalar"},
          {a + "shape = []", place + "shape: is empty"},
          {a + "shape = [-1]", place + "shape[0]: must not be negative"},
          {a + "shape = [1.5]", place + "shape[0]: must be a whole number"},
          {a + "shape = ['n +']", place + "shape[0]: 'n +' is not a short formula"},
          {a + "shape = [1, 'x']",
           place + "shape[1]: 'x' is not an integer scalar argument; choose from n"},
          {a + "shape = [1], range = [0]", place + "range: must be [low, high]"},
          {a + "shape = [1], range = [0, inf]", place + "range[1]: must be finite"},
          {a + "shape = [1], range = [0, 'm']", place + "range[1]: 'm' is not a scalar argument"},
          {a + "shape = [1], range = [0, 1], file = 'data.bin'",
           place + "range: a buffer takes a range or"},
          {a + "shape = [1], file = 'z.bin'", place + "file: my dir/z.bin: cannot read"},
          {a + "shape = [1], file = 'x.npy'", place + "file: is a .npy file"},
          {a + "shape = ['n'], file = 'data.bin'",
           "2: kernel: a takes 9 bytes, but its file has 8"},
      });
}

std::string EmptyCases(int count) {
  return std::format("[{}]", Join(std::vector<std::string>(count, "{}"), ","));
}

TEST_F(Manifest, MistakesInACaseArePlaced) {
  ExpectComplaints(
      std::string(kGemm.substr(0, kGemm.find("cases"))), "",
      {
          {"", "3: kernel: n has no value"},
          {"cases = [{ n = 1 },\n{}]", "11: kernel.cases[1]: n has no value"},
          {"cases = [{ n = 1, a = 2 }]", "10: kernel.cases[0].a: unknown key; choose from n"},
          {"cases = [61]", "10: kernel.cases[0]: must be a table, not a whole number"},
          {"cases = [{ n = '1' }]", "10: kernel.cases[0].n: must be a number, not a string"},
          {"cases = [{ n = 1.5 }]", "10: kernel.cases[0].n: n = 1.5 is not a value of i64"},
          {"cases = [{ n = 10_000 }]", "10: kernel.cases[0]: the buffers take 382 MiB"},
          {"cases = { n = 1 }\ncheck_cases = [{ n = -1 }]",
           "11: kernel.check_cases[0]: the extent n of a"},
          {"cases = " + EmptyCases(17), "10: kernel.cases: has 17 items, over the limit of 16"},
          {"cases = { n = 1 }\ncheck_cases = " + EmptyCases(65),
           "11: kernel.check_cases: has 65 items"},
      });
}

TEST_F(Manifest, MistakesInAProgramArePlaced) {
  Write("big", "");
  Write("huge", "");
  fs::resize_file("my dir/big", 64 << 20);
  fs::resize_file("my dir/huge", (64 << 20) + 1);
  ExpectComplaints(
      "sources = 'a.c'\n[program]\n", "",
      {
          {"flags = []", "3: program.flags: unknown key; choose from args, stdin,"},
          {"args = [1.50]", "3: program.args[0]: must be a string, not a floating-point number"},
          {"stdin = 'z.txt'", "3: program.stdin: my dir/z.txt: cannot read"},
          {"stdin = 'huge'", "3: program.stdin: my dir/huge: larger than the limit of 64 MiB"},
          {"stdin = 'big'\ncases = " + EmptyCases(5),
           "4: program.cases[4]: the cases' inputs together"},
          {"compare = ['files']",
           "3: program.compare[0]: unknown output 'files'; choose from stdout,"},
          {"cases = [{ argv = [] }]",
           "3: program.cases[0].argv: unknown key; choose from args, stdin"},
          {"cases = " + EmptyCases(16), "accepted"},
          {"cases = " + EmptyCases(17), "3: program.cases: has 17 items, over the limit of 16"},
      });
}

TEST_F(Manifest, AMissingOrHugeOneIsRefused) {
  EXPECT_THAT([] { FindProgram("absent.toml"); }, Refuses("absent.toml: cannot read"));
  EXPECT_EQ(Complaint(std::string((1 << 20) + 1, '\n')), " larger than the limit of 1 MiB");
}

}  // namespace
}  // namespace passgym::test
