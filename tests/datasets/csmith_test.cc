#include "datasets/csmith.h"

#include <cstdlib>

#include <gtest/gtest.h>

#include "base/text.h"
#include "datasets/dataset.h"
#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

// Restores the working directory and PATH.
class CsmithDataset : public testing::Test {
 protected:
  ~CsmithDataset() override {
    std::error_code ignored;
    fs::current_path(directory_, ignored);
    setenv("PATH", path_.c_str(), 1);
  }

  // Makes a shell script the only csmith on PATH.
  void Install(const std::string& script) const {
    fs::create_directory(scratch / "bin");
    fs::permissions(scratch.Write("bin/csmith", "#!/bin/sh\n" + script), fs::perms::owner_all);
    setenv("PATH", (scratch / "bin").c_str(), 1);
  }

  void InstallHeaders() const {
    fs::create_directories(scratch / "include/csmith-2.4.0");
    scratch.Write("include/csmith-2.4.0/csmith.h", "");
  }

  TempDir scratch;

 private:
  fs::path directory_ = fs::current_path();
  std::string path_ = std::getenv("PATH");
};

class InstalledCsmith : public CsmithDataset {
 protected:
  void SetUp() override {
    if (!Csmith::Find()) GTEST_SKIP() << "csmith is not installed";
  }
};

TEST_F(InstalledCsmith, AProgramCompilesQuietlyAndPrintsItsChecksum) {
  const Program program = FindProgram("dataset://csmith-v0/1", {"-DMINE"});
  EXPECT_EQ(program.flags.back(), "-DMINE");
  EXPECT_EQ(program.main->cases.size(), 1);
  std::vector<std::string> clang = {Tool("clang"), "-Werror", "-xc", "-", "-o", scratch / "a.out"};
  Append(clang, program.flags);
  MustRun(clang, *program.text);
  EXPECT_THAT(MustRun({scratch / "a.out"}), testing::MatchesRegex("checksum = [0-9A-F]+\n"));
}

TEST_F(InstalledCsmith, ADrawnProgramIsFoundAgainByItsUri) {
  const Dataset dataset({"csmith-v0"}, {}, /*runnable_only=*/true);
  Rng rng(0);
  const Program drawn = dataset.Sample(rng);
  EXPECT_THAT(drawn.name, testing::StartsWith("dataset://csmith-v0/"));
  EXPECT_EQ(FindProgram(drawn.name).text, drawn.text);
  EXPECT_EQ(Dataset({drawn.name}, {}).Sample(rng).text, drawn.text);
  EXPECT_NE(dataset.Sample(rng).text, drawn.text);
}

TEST_F(InstalledCsmith, TheWorkingDirectoryPlaysNoPart) {
  fs::current_path(scratch / "");
  const std::string text = *FindProgram("csmith-v0/1").text;
  EXPECT_TRUE(fs::is_empty("."));
  scratch.Write("platform.info", "integer size = 2\npointer size = 2\n");
  EXPECT_EQ(FindProgram("csmith-v0/1").text, text);
}

TEST_F(CsmithDataset, HeadersAreFoundBesideTheExecutable) {
  Install("echo $1 $2");
  InstallHeaders();
  const Program program = FindProgram("DATASET://Csmith-V0/4294967295");
  EXPECT_EQ(program.text, "--seed 4294967295\n");
  EXPECT_EQ(program.flags.front(), "-I" + fs::canonical(scratch / "include/csmith-2.4.0").string());
  EXPECT_EQ(BuiltInDatasets().back().lack, "");
}

TEST_F(CsmithDataset, AFailureIsReported) {
  Install("echo broken >&2; exit 3");
  InstallHeaders();
  EXPECT_THAT([] { FindProgram("csmith-v0/1"); },
              testing::ThrowsMessage<ToolchainError>(HasSubstr("(exit status 3): broken")));
}

TEST_F(CsmithDataset, WithoutItOrItsHeadersTheErrorSaysWhatToInstall) {
  const auto advises =
      testing::ThrowsMessage<ToolchainError>(HasSubstr("csmith and libcsmith-dev"));
  Install("");
  EXPECT_THAT([] { FindProgram("csmith-v0/1"); }, advises);
  fs::remove(scratch / "bin/csmith");
  EXPECT_THAT([] { return Dataset({"csmith-v0"}, {}); }, advises);
  EXPECT_THAT(BuiltInDatasets().back(),
              testing::FieldsAre("csmith-v0", testing::_, "not installed"));
}

TEST_F(CsmithDataset, WrongUrisAreRefused) {
  EXPECT_THAT([] { FindProgram("dataset://csmith-v0"); }, Refuses("not one program"));
  for (const std::string seed : {"-1", "x", "1/2", "4294967296"}) {
    EXPECT_THAT([&] { FindProgram("dataset://csmith-v0/" + seed); }, Refuses("below 2^32"));
  }
}

}  // namespace
}  // namespace passgym::test
