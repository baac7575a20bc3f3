#include "search/policy_file.h"

#include <cmath>

#include <gtest/gtest.h>

#include "models/attempts.h"
#include "models/neighbours.h"
#include "models/policy_message.h"
#include "search/feature_extractor.h"
#include "search/policies.h"
#include "search/suggest.h"
#include "tests/support/fixtures.h"
#include "tests/support/policies.h"

namespace passgym::test {
namespace {

using testing::ElementsAre;
using testing::FloatEq;

std::string BytesOf(const Policy& policy) {
  const TempDir scratch;
  WritePolicy(scratch / "a.policy", policy);
  return Read(scratch / "a.policy");
}

auto Reading(std::string bytes) {
  return [bytes = std::move(bytes)] {
    const TempDir scratch;
    ReadPolicy(scratch.Write("my file.policy", bytes));
  };
}

TEST(Network, AppliesItsNormalisationAndEachLayer) {
  const Network network({.mean = {1}, .scale = {2}},
                        {{{1, 1, -1, 0}, {0, 1}, Layer::Activation::kRelu},
                         {{0.1F, 7}, {0}, Layer::Activation::kTanh}});
  EXPECT_THAT(network.Scores(std::array{2.0F, 3.0F}), ElementsAre(FloatEq(std::tanh(0.5F))));
  // The first input is cut off at five deviations.
  EXPECT_THAT(network.Scores(std::array{99.0F, 3.0F}), ElementsAre(FloatEq(std::tanh(0.8F))));
}

TEST(Network, RefusesLayersThatDoNotFit) {
  const auto making = [](std::vector<Layer> layers) {
    return [layers = std::move(layers)] { Network({}, layers); };
  };
  EXPECT_THAT(making({}), Refuses("no layer"));
  EXPECT_THAT(making({{{1, 2, 3}, {0, 0}}}), Refuses("layer 1 is malformed"));
  EXPECT_THAT(making({{{1, 2}, {0, 0}}, {{1, 2, 3}, {0}}}),
              Refuses("layer 2 takes 3 values, but gets 2"));
  EXPECT_THAT(making({{{NAN}, {0}}}), Refuses("finite"));
}

TEST(Neighbours, PreferWhatAddsMostOnTheNearestExamples) {
  const Neighbours neighbours({{0}, {1}}, {0, 0.1F, 4},
                              {0.3F, 0.29F, 0, 0.1F, 0.09F, 0.2F, 0, 0.4F, 0}, 2);
  Attempts near(std::array{0.0F}, 3);
  EXPECT_EQ(near.Next(neighbours), 0);
  near.Note(0, 0.1);
  EXPECT_EQ(near.Next(neighbours), 2);
  EXPECT_EQ(Attempts(std::array{4.0F}, 3).Next(neighbours), 1);
}

TEST(PolicyFile, KeepsEveryPart) {
  const TempDir scratch;
  const plan::Plan tweaked{{},
                           {{AnyFunction(), plan::ParseChoices("sink@gvn.2 not:frame-pointer")}}};
  const auto ranking = RankingPolicy({Steps({"baseline"}, {"-disable-lsr"})}, {{}, tweaked});
  std::get<Ranking>(ranking->body).modules.scorer = std::make_shared<Neighbours>(
      Normalisation{Features(kFeatureCount, 1), Features(kFeatureCount, 2)},
      Features(kFeatureCount, 3), Features{4}, 1);
  for (const auto& policy : {SteppingPolicy({"function(sroa)", "baseline"}, 7), ranking}) {
    WritePolicy(scratch / "a.policy", *policy);
    const Policy read = ReadPolicy(scratch / "a.policy");
    EXPECT_EQ(EncodePolicy(read), EncodePolicy(*policy));
    EXPECT_EQ(std::tie(read.objective, read.llvm, read.trained_on, read.method),
              std::tie(policy->objective, policy->llvm, policy->trained_on, policy->method));
  }
  const auto read = std::get<Ranking>(ReadPolicy(scratch / "a.policy").body);
  EXPECT_THAT(read.modules.plans, ElementsAre(Steps({"baseline"}, {"-disable-lsr"})));
  EXPECT_THAT(read.functions.plans, ElementsAre(plan::Plan(), tweaked));
}

TEST(PolicyFile, RefusesEveryChangedByteAndEveryShorterFile) {
  const std::string bytes = BytesOf(*SteppingPolicy({"function(sroa)", "baseline"}, 7));
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] = static_cast<char>(changed[i] ^ (1 << i % 8));
    EXPECT_THAT(Reading(changed), Refuses("my file.policy: ")) << i;
    EXPECT_THAT(Reading(bytes.substr(0, i)), Refuses("my file.policy: ")) << i;
  }
  EXPECT_THAT(Reading(""), Refuses("empty"));
  EXPECT_THAT(Reading("int main() {}\n"), Refuses("not a passgym policy"));
  EXPECT_THAT(Reading(bytes.substr(0, 100)), Refuses("damaged or cut short"));
}

TEST(PolicyFile, RefusesWhatALaterReleaseWrites) {
  const auto policy = SteppingPolicy({"baseline"}, 1);
  // In Protocol Buffers, a field that comes again replaces the first. Both are field 2.
  EXPECT_THAT(Reading(BytesOf(*policy) + "\x10\x03"), Refuses("format version 3", "up to 2"));
  EXPECT_THAT([&] { DecodePolicy(EncodePolicy(*policy) + "\x10\x02"); },
              Refuses("features of version 2"));
}

TEST(PolicyFile, IsNotWrittenIfTheNetworkDoesNotFit) {
  const TempDir scratch;
  const auto policy = SteppingPolicy({"baseline"}, 1);
  std::get<Stepping>(policy->body).observation = {"progress"};
  const std::filesystem::path path = scratch.Write("a.policy", "old");
  EXPECT_THAT([&] { WritePolicy(path, *policy); }, Refuses("must take 3 and give 1"));
  EXPECT_EQ(Read(path), "old");
}

TEST(PolicyFile, OfFormatVersion1StillWorks) {
  for (const char* name : {"ranking-1.policy", "neighbours-1.policy", "stepping-1.policy"}) {
    SuggestOptions options{.job = {.program = DataFile("inventory.c"), .objective = ""}};
    options.policy = ChoosePolicy(DataFile(std::string("policies/") + name), options.job.objective);
    EXPECT_GT(Suggest(options).Saving(), 0) << name;
  }
}

TEST(Pretrained, PoliciesAreSmallAndSawOnlyTrainingData) {
  for (const char* name : {"size", "runtime", "instcount-ppo", "instcount-ppo-passes"}) {
    const auto policy = FindPolicy(name);
    EXPECT_LT(EncodePolicy(*policy).size(), 5'000'000) << name;
    EXPECT_THAT(policy->trained_on, ElementsAre(testing::EndsWith("-v0/train"))) << name;
  }
}

TEST(Pretrained, SeedsOnlyTheDefaultSearch) {
  EXPECT_EQ(SeedingPolicy({}, {})->name, "size");
  EXPECT_EQ(SeedingPolicy({}, {.job = {.objective = "cycles"}})->name, "runtime");
  EXPECT_EQ(SeedingPolicy("Size", {.strategy = "beam"})->name, "size");
  EXPECT_EQ(SeedingPolicy("None", {}), nullptr);
  EXPECT_EQ(SeedingPolicy({}, {.strategy = "hill-climbing"}), nullptr);
  EXPECT_EQ(SeedingPolicy({}, {.actions = ReadActions("passes")}), nullptr);
}

}  // namespace
}  // namespace passgym::test
