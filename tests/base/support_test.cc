#include <gtest/gtest.h>

#include "base/lru_cache.h"
#include "base/text.h"
#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

TEST(LruCache, ForgetsWhatWasUsedLeastRecently) {
  LruCache<int> cache(2500);
  cache.Put(Digest::Of("a"), 1, 1000);
  cache.Put(Digest::Of("b"), 2, 1000);
  cache.Find(Digest::Of("a"));
  cache.Put(Digest::Of("c"), 3, 1000);
  cache.Put(Digest::Of("too large"), 4, 3000);
  EXPECT_THAT(cache.Find(Digest::Of("a")), testing::Pointee(1));
  EXPECT_EQ(cache.Find(Digest::Of("b")), nullptr);
  EXPECT_THAT(cache.Find(Digest::Of("c")), testing::Pointee(3));
  EXPECT_EQ(cache.Find(Digest::Of("too large")), nullptr);
}

TEST(ShellCommand, KeepsEveryWordAsItIs) {
  const std::vector<std::string> words = {"a b", "",   "it's", "'", "$(false)",
                                          "<*>", "\\", "~",    "#"};
  EXPECT_EQ(RunShell("printf '%s\\n' " + ShellCommand(words)).out, Join(words, "\n") + "\n");
}

TEST(WriteFileAtomically, WritesThroughALinkAndLeavesNothingElse) {
  const TempDir scratch;
  std::filesystem::create_symlink(scratch.Write("real", "old"), scratch / "link");
  WriteFileAtomically(scratch / "link", "new");
  EXPECT_EQ(Read(scratch / "real"), "new");
  std::filesystem::create_directory(scratch / "folder");
  EXPECT_THAT([&] { WriteFileAtomically(scratch / "folder", ""); }, Refuses("folder"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch / ""), {}), 3);
}

TEST(RunProcess, ReportsOutputStatusAndDeadline) {
  const RunResult result = RunProcess({"/bin/sh", "-c", "cat; echo e >&2; exit 3"}, {.input = "i"});
  EXPECT_EQ(std::tie(result.out, result.err, result.status.code), std::tuple("i", "e\n", 3));
  EXPECT_TRUE(RunProcess({"/bin/sleep", "600"}, {.timeout = Seconds(0.05)}).timed_out);
  EXPECT_THROW(RunProcess({"/no/such/program"}), ToolchainError);
}

}  // namespace
}  // namespace passgym::test
