#include "driver/project/gate.h"

#include <gmock/gmock.h>

#include "base/errors.h"
#include "tests/support/namespaces.h"

namespace passgym::test {
namespace {

using Settings = std::span<const Setting>;

std::vector<Setting> Tuned(size_t count) { return {count, {.plan = {{"gvn"}}}}; }

std::optional<std::string> FailsIf(bool holds) {
  return holds ? std::optional<std::string>("it fails") : std::nullopt;
}

TEST(GateTest, RevertsExactlyTheCulpritsOfEverySubset) {
  constexpr size_t kCount = 6;
  for (unsigned subset = 0; subset < 1U << kCount; ++subset) {
    const auto is_culprit = [&](size_t place) { return (subset >> place & 1) != 0; };
    std::vector<Setting> settings = Tuned(kCount);
    std::vector<Setting> last;
    const auto found = Gate(settings, [&](Settings some) {
      last.assign(some.begin(), some.end());
      bool fails = false;
      for (size_t i = 0; i < kCount; ++i) fails = fails || (is_culprit(i) && !some[i].IsBaseline());
      return FailsIf(fails);
    });
    for (size_t i = 0; i < kCount; ++i) {
      EXPECT_EQ(found.contains(i), is_culprit(i)) << subset;
      EXPECT_EQ(settings[i].IsBaseline(), is_culprit(i)) << subset;
      EXPECT_TRUE(last[i].IsSameAs(settings[i])) << subset;
    }
  }
}

TEST(GateTest, FindsOneAmongAThousandInTwentyBuilds) {
  std::vector<Setting> settings = Tuned(1000);
  int builds = 0;
  const auto found = Gate(settings, [&](Settings some) {
    ++builds;
    return FailsIf(!some[617].IsBaseline());
  });
  EXPECT_THAT(found, testing::ElementsAre(testing::Key(617)));
  EXPECT_LE(builds, 20);
}

TEST(GateTest, RevertsOneOfTwoThatFailOnlyTogether) {
  std::vector<Setting> settings = Tuned(9);
  const auto attempt = [](Settings some) {
    return FailsIf(!some[2].IsBaseline() && !some[7].IsBaseline());
  };
  EXPECT_THAT(Gate(settings, attempt), testing::ElementsAre(testing::Key(7)));
}

TEST(GateTest, BlamesNoFileForARunOfFailuresThatPasses) {
  for (int first = 0; first < 12; ++first) {
    for (int length = 1; length < 12; ++length) {
      std::vector<Setting> settings = Tuned(8);
      int attempts = 0;
      const auto attempt = [&](Settings some) {
        const int number = attempts++;
        return FailsIf((number >= first && number < first + length) || !some[5].IsBaseline());
      };
      try {
        EXPECT_THAT(Gate(settings, attempt), testing::ElementsAre(testing::Key(5)));
      } catch (const InputError&) {
        EXPECT_GT(length, 1);
      }
    }
  }
}

TEST(GateTest, RefusesACheckThatNothingPasses) {
  std::vector<Setting> settings = Tuned(4);
  EXPECT_THROW(Gate(settings, [](Settings) { return FailsIf(true); }), InputError);
}

}  // namespace
}  // namespace passgym::test
