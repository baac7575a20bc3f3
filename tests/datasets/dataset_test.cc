#include "datasets/dataset.h"

#include <format>
#include <map>
#include <set>

#include <gtest/gtest.h>

#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

std::set<std::string> Draws(const std::vector<std::string>& names, int count = 30,
                            bool runnable_only = false) {
  const Dataset dataset(names, {}, runnable_only);
  Rng rng(0);
  std::set<std::string> draws;
  for (int i = 0; i < count; ++i) draws.insert(dataset.Sample(rng).Label());
  return draws;
}

TEST(Dataset, ADrawnKernelIsFoundAgainByItsUri) {
  for (const DatasetSummary& summary : BuiltInDatasets()) {
    if (!summary.name.starts_with("kernels-v0")) continue;
    Rng rng(0);
    const Program drawn = Dataset({summary.name}, {}).Sample(rng);
    EXPECT_THAT(drawn.name, testing::StartsWith("dataset://kernels-v0/"));
    EXPECT_EQ(FindProgram(drawn.name).text, drawn.text);
    EXPECT_EQ(Draws({"dataset://" + summary.name}).size(), 30);
  }
}

std::set<std::string> FamiliesOf(const std::set<std::string>& uris) {
  std::set<std::string> families;
  for (const std::string& uri : uris) {
    families.insert(std::filesystem::path(uri).parent_path().filename());
  }
  return families;
}

TEST(Dataset, AFamilyGivesOnlyItsOwnKernels) {
  for (const KernelFamily& family : KernelFamilies()) {
    const std::string name(family.name);
    EXPECT_THAT(FamiliesOf(Draws({"kernels-v0/" + name})), testing::ElementsAre(name));
    EXPECT_THAT(FamiliesOf(Draws({"kernels-v0/test/" + name})), testing::ElementsAre(name));
  }
}

TEST(Dataset, SplitsAreDisjoint) {
  const std::map<std::string, std::string> last_digits = {
      {"train", "01234567"}, {"validation", "8"}, {"test", "9"}};
  for (const KernelFamily& family : KernelFamilies()) {
    if (family.test_only) continue;
    for (const auto& [split, digits] : last_digits) {
      std::set<char> drawn;
      for (const std::string& uri :
           Draws({std::format("kernels-v0/{}/{}", split, family.name)}, 100)) {
        drawn.insert(uri.back());
      }
      EXPECT_THAT(drawn, testing::ElementsAreArray(digits)) << split << '/' << family.name;
    }
  }
}

TEST(Dataset, TestOnlyFamiliesAreOnlyInTest) {
  std::set<std::string> families = FamiliesOf(Draws({"kernels-v0/test"}, 300));
  EXPECT_EQ(families.size(), KernelFamilies().size());
  for (const char* held_out : {"convolution", "parser", "sparse"}) {
    EXPECT_EQ(families.erase(held_out), 1);
  }
  EXPECT_EQ(FamiliesOf(Draws({"kernels-v0/train"}, 300)), families);
  EXPECT_EQ(FamiliesOf(Draws({"kernels-v0/validation"}, 300)), families);
  EXPECT_THAT([] { Draws({"kernels-v0/train/sparse"}); }, Refuses("test-only"));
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

TEST(Dataset, AManifestStandsForItsSources) {
  const TempDir scratch;
  std::filesystem::create_directory(scratch / "deeper");
  scratch.Write("a.c", "");
  scratch.Write("b.c", "");
  scratch.Write("pyproject.toml", "[project]\nname = 'other'");
  const std::set<std::string> programs = {
      scratch.Write("alone.c", ""),
      scratch.Write("deeper/m.toml", "sources = ['../a.c', '../b.c']"),
      scratch.Write("again.TOML", "sources = 'a.c'")};
  EXPECT_EQ(Draws({scratch / ""}), programs);

  scratch.Write("broken.toml", "[program]");
  EXPECT_THAT([&] { Draws({scratch / ""}); }, Refuses("broken.toml:1: sources: missing"));
}

TEST(Dataset, MayKeepOnlyWhatRuns) {
  const TempDir scratch;
  const auto runnable = [](const std::vector<std::string>& names) {
    return Draws(names, 30, true);
  };
  const std::string source = scratch.Write("a.c", "");
  scratch.Write("alone.c", "");
  scratch.Write("plain.toml", "sources = 'a.c'");
  const auto needs_manifest = Refuses("a manifest with [kernel] or [program] is needed");
  EXPECT_THAT([&] { runnable({"kernels-v0", scratch / ""}); }, needs_manifest);
  EXPECT_THAT([&] { runnable({source}); }, needs_manifest);

  const std::set<std::string> programs = {
      scratch.Write("main.toml", "sources = 'a.c'\n[program]"),
      scratch.Write("kernel.toml", "sources = 'a.c'\n[kernel]\nentry = 'f'\nreturns = 'i32'")};
  EXPECT_EQ(runnable({scratch / ""}), programs);
  EXPECT_EQ(runnable({"kernels-v0/train"}).size(), 30);
}

TEST(Dataset, WrongNamesAreRefused) {
  EXPECT_THAT([] { Draws({"kernels"}); }, Refuses("kernels:", "kernels-v0"));
  EXPECT_THAT([] { Draws({"absent.c"}); }, Refuses("absent.c"));
  EXPECT_THAT([] { Draws({"dataset://cbench"}); }, Refuses("unknown dataset"));
  EXPECT_THAT([] { Draws({"kernels-v0/fft"}); }, Refuses("fft", "matmul"));
  EXPECT_THAT([] { FindProgram("dataset://kernels-v0/matmul/-1"); }, Refuses("seed"));
  EXPECT_THAT([] { FindProgram("dataset://kernels-v0/train/matmul/9"); }, Refuses("no split"));
  EXPECT_THAT([] { FindProgram("dataset://kernels-v0/train"); }, Refuses("not one program"));
  EXPECT_THAT([] { FindProgram("dataset://kernels-v0/matmul"); }, Refuses("not one program"));
}

}  // namespace
}  // namespace passgym::test
