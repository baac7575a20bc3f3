// Users' files, as they really come.

#include "service/client/loader.h"

#include <format>
#include <thread>

#include <gtest/gtest.h>

#include "base/text.h"
#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class LoaderTest : public testing::Test {
 protected:
  // What clang makes of clamp.c, in a file with this name.
  std::string Emit(const std::string& name, const std::vector<std::string>& flags = {}) const {
    std::vector<std::string> command = {Tool("clang"), name.ends_with(".ll") ? "-S" : "-c"};
    Append(command, flags);
    Append(command, {"-emit-llvm", DataFile("clamp.c"), "-o", scratch / name});
    MustRun(command);
    return scratch / name;
  }

  auto Opening(const std::string& name, std::string_view content,
               const std::vector<std::string>& flags = {}) const {
    return [path = scratch.Write(name, content), flags] { Open(path, flags); };
  }

  TempDir scratch;
};

TEST_F(LoaderTest, LiftsWhatO0AddsAndSaysSo) {
  for (const std::string& file :
       {Emit("plain.ll"), Emit("plain.bc"), Emit("open.ll", {"-Xclang", "-disable-O0-optnone"})}) {
    Session session = Open(file);
    EXPECT_THAT(session.unit()->notes, ElementsAre(HasSubstr("lifted optnone and noinline")));
    EXPECT_THAT(session.Read(View::kIr), HasSubstr("minsize nounwind optsize"));
    session.Apply(session.unit()->baseline);
    EXPECT_THAT(session.Read(View::kIr), Not(HasSubstr("alloca")));
    EXPECT_THAT(session.Read(View::kIr), Not(HasSubstr("@clamp(")));
  }
}

TEST_F(LoaderTest, KeepsTheUsersOwnNoinline) {
  Session session = Open(scratch.Write("a.ll", "define void @f() noinline { ret void }"));
  EXPECT_THAT(session.Read(View::kIr), HasSubstr("noinline"));
}

TEST_F(LoaderTest, KeepsTheTargetAndDebugInfoOfIr) {
  for (const auto& [target, format] : {std::pair{"aarch64-linux-gnu", "elf64-littleaarch64"},
                                       {"thumbv7m-none-eabi", "elf32-littlearm"},
                                       {"wasm32", "wasm"}}) {
    Session session = Open(Emit("cross.ll", {"-g", std::string("--target=") + target}));
    session.Apply(session.unit()->baseline);
    const std::string object = session.Export(Format::kObject);
    EXPECT_EQ(session.Measure().size, StockSize(object));
    EXPECT_THAT(MustRun({Tool("llvm-objdump"), "-h", "-"}, object),
                AllOf(HasSubstr(format), HasSubstr(".debug_info")));
    EXPECT_THAT(session.Export(Format::kTextIr), HasSubstr("!DISubprogram(name: \"clamp_all\""));
  }
}

TEST_F(LoaderTest, UsesTheHostWithoutATripleAndSaysSo) {
  Session session = Open(DataFile("features.ll"));
  const std::string host(Trim(MustRun({Tool("clang"), "-dumpmachine"})));
  EXPECT_THAT(session.unit()->notes, ElementsAre("it has no target triple; using " + host));
  EXPECT_THAT(session.Read(View::kIr), HasSubstr(host));
}

TEST_F(LoaderTest, ReadsFilesAsWindowsSavesThem) {
  for (const auto& [clean, name] :
       {std::pair{DataFile("from-clang-14.ll"), "my file's.LL"}, {DataFile("clamp.c"), "a $b.c"}}) {
    const std::string text = Join(Split(Read(clean), '\n'), "\r\n\r\n");
    Session session = Open(scratch.Write(name, std::string(kByteOrderMark) + text));
    EXPECT_EQ(session.Measure().size, Open(clean).Measure().size);
    const RunResult replay = RunShell(ReplayCommand(*session.unit(), {}, {}, scratch / "out.o"));
    EXPECT_TRUE(replay.status.ok()) << replay.err;
  }
}

TEST_F(LoaderTest, RefusesBadFilesByNameAndCause) {
  const std::string bitcode = Read(Emit("good.bc"));
  EXPECT_THAT(Opening("a.ll", ""), Refuses("a.ll", "empty"));
  EXPECT_THAT(Opening("a.bc", ""), Refuses("a.bc", "empty"));
  EXPECT_THAT(Opening("a.c", "\r\n \n"), Refuses("a.c", "empty"));
  EXPECT_THAT(Opening("a.ll", "; nothing\n"), Refuses("a.ll", "empty"));
  EXPECT_THAT(Opening("a.ll", "\ndefine oops"), Refuses("a.ll:2:8", "expected type"));
  EXPECT_THAT(Opening("a.ll", std::string("\xFF\xFE;\0", 4)), Refuses("a.ll", "UTF-8"));
  EXPECT_THAT(Opening("a.bc", "hello"), Refuses("a.bc", "not LLVM bitcode"));
  EXPECT_THAT(Opening("a.bc", bitcode.substr(0, 1000)), Refuses("a.bc", "truncated or corrupt"));
  EXPECT_THAT(Opening("a.bc", Read(DataFile("from-llvm-23.bc"))), Refuses("a.bc", "newer LLVM"));
  EXPECT_THAT(Opening("a.c", "int f() { return x; }"), Refuses("a.c:1:18", "undeclared"));
  EXPECT_THAT(Opening("a.txt", "int x;"), Refuses("a.txt", ".c, .cpp"));
  EXPECT_THAT(Opening("a.ll", "target triple = \"vax\"\n@g = global i8 0"), Refuses("a.ll", "vax"));
  EXPECT_THAT([&] { Open(scratch / "absent.c"); }, Refuses("absent.c", "No such file"));
  std::filesystem::create_directory(scratch / "folder.c");
  EXPECT_THAT([&] { Open(scratch / "folder.c"); }, Refuses("folder.c", "not a regular file"));
}

TEST_F(LoaderTest, RefusesInvalidIrWithDebugInfo) {
  std::string ir = Read(Emit("debug.ll", {"-g"}));
  ir += "define i32 @bad() {\n %a = add i32 %b, 1\n %b = add i32 1, 1\n ret i32 %a\n}\n";
  EXPECT_THAT(Opening("bad.ll", ir), Refuses("bad.ll", "invalid IR", "does not dominate"));
}

TEST_F(LoaderTest, CorruptBitcodeIsLoadedOrRefusedByName) {
  const std::string bitcode = Read(Emit("good.bc", {"-g"}));
  Loader loader(std::make_shared<Service>());
  Rng rng(0);
  int refused = 0;
  for (int round = 0; round < 10 * Rounds(); ++round) {
    std::string corrupt = bitcode;
    for (int i = 0; i < 3; ++i) corrupt[rng.Below(corrupt.size())] ^= 0x5a;
    try {
      loader.Load(Program::FromFile(scratch.Write("corrupt.bc", corrupt), {}));
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("corrupt.bc"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

TEST_F(LoaderTest, RefusesWhatIsPastTheLimits) {
  const std::string huge = scratch.Write("huge.ll", "");
  std::filesystem::resize_file(huge, kMaxProgramBytes + 1);
  EXPECT_THAT([&] { Open(huge); }, Refuses("huge.ll", "512 MiB"));
  std::string ir = "define void @f() {\n";
  for (int i = 0; i < kMaxProgramInstructions; ++i) ir += "fence acquire\n";
  EXPECT_THAT(Opening("long.ll", ir + "ret void\n}"), Refuses("long.ll", "limit of 5000000"));
}

TEST_F(LoaderTest, RefusesFlagsThatItCannotHonour) {
  for (const auto& [flag, cause] : {std::pair{"-fsanitize=address", "not supported"},
                                    {"--coverage", "not supported"},
                                    {"-fprofile-generate", "not supported"},
                                    {"-E", "object file"},
                                    {"-fsyntax-only", "object file"},
                                    {"-o", "give it to passgym"},
                                    {"-I", "argument to '-I' is missing"},
                                    {"-D", "argument to '-D' is missing"},
                                    {"-mllvm", "argument to '-mllvm' is missing"},
                                    {"-Xclang", "argument to '-Xclang' is missing"},
                                    {"--no-such-flag", "unknown argument"}}) {
    EXPECT_THAT(Opening("a.c", "int x;", {flag}), Refuses("a.c", cause)) << flag;
  }
  EXPECT_THAT([&] { Open(Emit("x86.ll"), {"--target=wasm32"}); }, Refuses("x86.ll", "wasm32"));
}

TEST_F(LoaderTest, TakesFlagsAsABuildWouldPassThem) {
  const Session session =
      Open(scratch.Write("a.inc", "class A {}; int x = VALUE;"),
           {"-c", "-MD", "-MF", scratch / "a.d", "-Wp,-MD," + (scratch / "a.d").string(), "-x",
            "c++", "-DVALUE=1", "-O2", "-Wall", "-Werror", "-pedantic"});
  EXPECT_THAT(session.unit()->notes, ElementsAre(HasSubstr("-O2 is overridden")));
  EXPECT_FALSE(std::filesystem::exists(scratch / "a.d"));
  EXPECT_THAT(Open(DataFile("clamp.c"), {"-Oz"}).unit()->notes, IsEmpty());
}

TEST_F(LoaderTest, RemembersAProgramUntilAHeaderChanges) {
  for (const char* header : {"value.h", "a b$#.h"}) {
    scratch.Write(header, "#define VALUE 1\n");
    const Program program = Program::FromFile(
        scratch.Write("a.c", std::format("#include \"{}\"\nint x = VALUE;\n", header)), {});
    std::this_thread::sleep_for(std::chrono::milliseconds(50));  // Newer files are never trusted.
    Loader loader(std::make_shared<Service>());
    const auto first = loader.Load(program);
    EXPECT_EQ(loader.Load(program), first) << header;
    scratch.Write(header, "#define VALUE 2\n");
    EXPECT_NE(loader.Load(program)->start.content, first->start.content);
  }
}

TEST_F(LoaderTest, NoticesAChangedResponseFile) {
  const Program program = Program::FromFile(scratch.Write("a.c", "int x = N;"),
                                            {"@" + scratch.Write("flags", "-DN=1").string()});
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  Loader loader(std::make_shared<Service>());
  const auto first = loader.Load(program);
  scratch.Write("flags", "-DN=2");
  EXPECT_NE(loader.Load(program)->start.content, first->start.content);
}

TEST_F(LoaderTest, RestoresAStoredUnitWithoutItsFile) {
  const std::string path = scratch.Write("a.ll", Read(DataFile("features.ll")));
  const Session session = Open(path);
  std::filesystem::remove(path);
  Loader loader(std::make_shared<Service>());
  const auto restored = loader.Restore(session.unit()->Serialize());
  EXPECT_EQ(restored->start.key, session.state().key);
  EXPECT_EQ(restored->Serialize(), session.unit()->Serialize());
  EXPECT_THAT([&] { loader.Restore("\x08\x63"); }, Refuses("format version 99"));
}

}  // namespace
}  // namespace passgym::test
