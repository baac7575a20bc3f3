#include <set>

#include <gtest/gtest.h>

#include "service/client/linker.h"
#include "service/client/text_difference.h"
#include "tests/support/runnable.h"

namespace passgym::test {
namespace {

using testing::HasSubstr;

std::string Main(const std::string& body) {
  return "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
         "int main(int count, char** words) {" +
         body + "}";
}

constexpr const char* kEcho = R"(
  FILE* beside = fopen("beside.txt", "r");
  printf("%s %s %c %c\n", words[0], words[1], getchar(), fgetc(beside));)";

TEST(MainRunner, ComparesOutputAndStatusOfEveryRun) {
  const TempDir scratch;
  scratch.Write("beside.txt", "b");
  scratch.Write("input.txt", "i");
  const Session session =
      OpenForSpeed(WriteManifest(scratch, Main(std::string(kEcho) + "return 3;"), R"([program]
        args = ["two words"]
        stdin = "input.txt"
        check_cases = [{ args = ["rare"] }])"),
                   {}, {.memory_mb = 200});
  Problem problem = ProblemOf(session);
  const auto check = [&](const std::string& more) {
    problem.bed().Check(ObjectOf(Main(kEcho + more)));
  };
  EXPECT_THAT(problem.bed().Coverage(),
              HasSubstr("2 runs; but even the baseline ends with exit status 3"));
  check("fputs(\"not compared\", stderr); return 3;");
  for (const auto& [fault, kind, detail] : std::vector<std::array<std::string, 3>>{
           {"return 0;", "wrong_output", "exit status is 0, but the baseline's is 3"},
           {"puts(\"more\"); return 3;", "wrong_output",
            "'more' on line 2, but the baseline's has nothing"},
           {"return 3 + (*words[1] == 'r');", "wrong_output", "the run rare"},
           {"abort();", "crash", "Aborted"},
           {"for (;;) {}", "timeout", "'two words'"},
           {"ftruncate(1, 1 << 30); pause();", "memory_limit", "output"},
           {"void nowhere(void); nowhere();", "fatal_error", "nowhere"}}) {
    EXPECT_THAT([&] { check(fault); }, Rejects(kind, detail)) << fault;
  }
  EXPECT_THAT([&] { problem.bed().Check(ObjectOf(Main("return 3;"))); }, Rejects("two words i b'"));
}

TEST(MainRunner, ComparesOnlyWhatTheManifestSays) {
  const TempDir scratch;
  const std::string source = Main(R"(printf("%d", getpid()); fputs("same", stderr);)");
  Problem all = ProblemOf(OpenForSpeed(WriteManifest(scratch, source, "[program]")));
  EXPECT_THAT([&] { all.bed().Obstacle(); }, Refuses("code.toml", "does not repeat itself"));
  Problem some =
      ProblemOf(OpenForSpeed(WriteManifest(scratch, source, "[program]\ncompare = 'stderr'")));
  some.bed().Check(ObjectOf(source));
  EXPECT_THAT([&] { some.bed().Check(ObjectOf(Main(""))); }, Rejects("standard error"));
}

TEST(MainRunner, ABaselineThatFailsIsTheUsersToCorrect) {
  const TempDir scratch;
  for (const auto& [source, words] : std::vector<std::array<std::string, 2>>{
           {Main("abort();"), "Aborted"}, {Main("pause();"), "no end"}, {"int f;", "main"}}) {
    const std::string manifest = WriteManifest(scratch, source, "[program]");
    Problem problem = ProblemOf(OpenForSpeed(manifest, {}, {.timeout = Seconds(2)}));
    EXPECT_THAT([&] { problem.bed().Obstacle(); }, Refuses("code.toml", words));
  }
}

TEST(MainRunner, EachPlacementMovesTheCode) {
  const TempDir scratch;
  const std::string source = Main("return (unsigned long)main % 64;");
  const Session session = OpenForSpeed(scratch.Write("code.c", source));
  std::set<int> offsets;
  for (int placement = 0; placement < kPlacements; ++placement) {
    const Fd program = MemoryFile(
        LinkExecutable(*session.unit(), ObjectOf(source), kPlacementStep * placement, {}));
    offsets.insert(RunProcess({"/proc/self/fd/3"}, {.extra = {program.get()}}).status.code);
  }
  EXPECT_THAT(offsets, testing::ElementsAre(0, 16, 32, 48));
}

TEST(TextDifference, AllowsOnlyFractionsToDriftAndOnlyWithATolerance) {
  EXPECT_THAT(TextDifference("a\nx = 1.00001\n", "a\nx = 1.0\n", {}),
              HasSubstr("'x = 1.00001' on line 2"));
  EXPECT_EQ(TextDifference("x = 1.00001, -1e-9\n", "x = 1.0,  2e-9\n", 1e-4), "");
  for (const char* got : {"x = 1.01 100000\n", "y = 1.0 100000\n", "x = 1.0 100001\n",
                          "x = nan 100000\n", "x = 1.0 100000", "x = 1.0\n"}) {
    EXPECT_NE(TextDifference(got, "x = 1.0 100000\n", 1e-4), "") << got;
  }
  EXPECT_NE(TextDifference("18446744073709551615", "18446744073709551614", 1e-4), "");
}

}  // namespace
}  // namespace passgym::test
