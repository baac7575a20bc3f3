#include "datasets/dataset.h"

#include <set>

#include <gtest/gtest.h>

#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

std::set<std::string> Draws(const std::vector<std::string>& names) {
  const Dataset dataset(names, {});
  Rng rng(0);
  std::set<std::string> draws;
  for (int i = 0; i < 30; ++i) draws.insert(dataset.Sample(rng).name);
  return draws;
}

TEST(Dataset, ADrawnKernelIsFoundAgainByItsUri) {
  for (const DatasetSummary& summary : BuiltInDatasets()) {
    Rng rng(0);
    const Program drawn = Dataset({summary.name}, {}).Sample(rng);
    EXPECT_THAT(drawn.name, testing::StartsWith("dataset://" + summary.name));
    EXPECT_EQ(FindProgram(drawn.name).text, drawn.text);
    EXPECT_EQ(Draws({"dataset://" + summary.name}).size(), 30);
  }
}

TEST(Dataset, ADirectoryGivesItsPrograms) {
  const TempDir scratch;
  std::filesystem::create_directory(scratch / "deeper");
  const std::set<std::string> programs = {scratch.Write("a.c", ""),
                                          scratch.Write("deeper/b.LL", "")};
  scratch.Write("a.h", "");
  scratch.Write("._a.c", "");
  EXPECT_EQ(Draws({scratch / ""}), programs);
}

TEST(Dataset, WrongNamesAreRefused) {
  EXPECT_THAT([] { Draws({"kernels"}); }, Refuses("kernels:", "kernels-v0"));
  EXPECT_THAT([] { Draws({"absent.c"}); }, Refuses("absent.c"));
  EXPECT_THAT([] { Draws({"dataset://cbench"}); }, Refuses("unknown dataset"));
  EXPECT_THAT([] { Draws({"kernels-v0/fft"}); }, Refuses("fft", "matmul"));
  EXPECT_THAT([] { FindProgram("dataset://kernels-v0/matmul/-1"); }, Refuses("seed"));
  EXPECT_THAT([] { FindProgram("dataset://kernels-v0/matmul"); }, Refuses("not one program"));
}

}  // namespace
}  // namespace passgym::test
