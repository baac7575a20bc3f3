// A state is its program and its pipeline, however it was reached.

#include <csignal>

#include <gtest/gtest.h>

#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

constexpr int kSteps = 30;

// Everything that a user can tell about a state.
std::vector<std::string> Describe(Session& session) {
  std::vector<std::string> facts = {session.state().key.Hex(), session.Measure().object.Hex()};
  for (const View view : {View::kIr, View::kBitcode, View::kIrHash, View::kAutophase,
                          View::kInstCount, View::kFeatures}) {
    facts.push_back(session.Read(view));
  }
  return facts;
}

class StateTest : public testing::TestWithParam<Sample> {
 protected:
  static Session Start(const ServiceOptions& options = {}) {
    return Open(GetParam().name, GetParam().flags, options);
  }

  // Checks `reach` against one step at a time on a service that remembers nothing.
  static void ExpectSameState(
      const std::function<Session(std::span<const std::string>, Rng&)>& reach) {
    const Session plain = Start({.cache_mb = 0});
    for (int round = 0; round < Rounds(); ++round) {
      Rng rng(round);
      const std::vector<std::string> steps = RandomSteps(plain, rng, kSteps);
      Session expected = Restart(plain);
      for (const std::string& step : steps) expected.Apply(step);
      Session actual = reach(steps, rng);
      ASSERT_EQ(Describe(actual), Describe(expected)) << "round " << round;
    }
  }
};

TEST_P(StateTest, SurvivesBatchingAndReplayFromMemory) {
  const Session start = Start();
  ExpectSameState([&](std::span<const std::string> steps, Rng&) {
    Restart(start).Apply(steps);
    Session again = Restart(start);
    const int64_t round_trips = start.service()->statistics().round_trips;
    again.Apply(steps);
    EXPECT_EQ(start.service()->statistics().round_trips, round_trips);
    return again;
  });
}

TEST_P(StateTest, SurvivesForkingAndLookingAtEveryStep) {
  const Session start = Start();
  ExpectSameState([&](std::span<const std::string> steps, Rng& rng) {
    Session session = Restart(start);
    for (const std::string& step : steps) {
      session.Apply(step);
      session.Read(View::kFeatures);
      if (rng.Chance(0.5)) continue;
      Session fork = session.Fork();
      session.Apply(RandomSteps(session, rng, 2));  // Must not show in the fork.
      session = std::move(fork);
    }
    return session;
  });
}

TEST_P(StateTest, SurvivesKilledServicesAndATinyCache) {
  const Session start = Start({.cache_mb = 1});
  ExpectSameState([&](std::span<const std::string> steps, Rng& rng) {
    Session session = Restart(start);
    for (const std::string& step : steps) {
      if (rng.Chance(0.1)) Signal(session, SIGKILL);
      session.Apply(step);
    }
    return session;
  });
  EXPECT_GT(start.service()->statistics().starts, 1);
}

INSTANTIATE_TEST_SUITE_P(, StateTest, testing::ValuesIn(Samples()),
                         testing::PrintToStringParamName());

TEST(State, NewGlobalsAreNamedAlikeAfterAFork) {
  Session session = Open(DataFile("clamp.c"), {}, WithFaultyPlugin());
  session.Apply("test-mark,test-mark,test-mark");
  session.Apply("internalize<preserve-gv=mark;preserve-gv=clamp_all>,globaldce");
  Session fork = session.Fork();
  fork.Apply("test-mark");
  EXPECT_THAT(fork.Read(View::kIr), testing::HasSubstr("@mark.3 ="));
}

TEST(State, FlagsAndOptionsDoNotLeakBetweenProgramsOfOneService) {
  const std::vector<std::string> flags = {"-mllvm", "-disable-lsr", "-mllvm",
                                          "-inline-threshold=900"};
  const auto service = std::make_shared<Service>();
  const auto baseline = [](Session session) {
    session.Apply(session.unit()->baseline);
    return session.Measure().object;
  };
  const Session with = Open(DataFile("inventory.c"), flags);
  const Session without = Open(DataFile("inventory.c"));
  ASSERT_NE(baseline(Restart(with)), baseline(Restart(without)));
  EXPECT_EQ(baseline({service, with.unit()}), baseline(Restart(with)));
  EXPECT_EQ(baseline({service, without.unit()}), baseline(Restart(without)));
}

TEST(State, FollowsTheServiceWhenAPassIsNotDeterministic) {
  Session session = Open(DataFile("clamp.c"), {}, WithFaultyPlugin());
  session.Apply("test-mark-process");
  const Digest first = session.state().key;
  Signal(session, SIGKILL);
  const std::string ir = session.Read(View::kIr);
  EXPECT_THAT(ir, testing::HasSubstr("i64 " + std::to_string(session.service()->statistics().pid)));
  EXPECT_NE(session.state().key, first);
}

TEST(State, IsForgottenWhenARestartFindsAPluginRebuilt) {
  const TempDir scratch;
  const std::string library = Read(WithFaultyPlugin().plugins.front());
  Session session = Open(DataFile("clamp.c"), {}, {.plugins = {scratch.Write("a.so", library)}});
  session.Apply("test-mark");
  for (const bool rebuilt : {false, true}) {
    if (rebuilt) scratch.Write("a.so", library + "x");
    Signal(session, SIGKILL);
    session.service()->CheckPasses("test-mark");
    EXPECT_EQ(session.service()->statistics().remembered_bytes == 0, rebuilt);
  }
}

TEST(State, ManyStepsAndViewsTakeOneRoundTrip) {
  Session session = Open(DataFile("inventory.c"));
  Rng rng(0);
  const std::vector<std::string> steps = RandomSteps(session, rng, kSteps);
  const int64_t before = session.service()->statistics().round_trips;
  session.Apply(steps, std::array{View::kAutophase, View::kIr});
  session.Read(View::kAutophase);
  session.Read(View::kIr);
  EXPECT_EQ(session.service()->statistics().round_trips, before + 1);
}

TEST(State, WhatIsRememberedStaysUnderTheCap) {
  Session session = Open(DataFile("inventory.c"), {}, {.cache_mb = 1});
  Rng rng(0);
  size_t seen = 0;
  for (const std::string& step : RandomSteps(session, rng, 100)) {
    session.Apply(step);
    if (session.history().back().changed) seen += session.Read(View::kIr).size();
  }
  const size_t cap = session.service()->options().cache_quarter_bytes();
  ASSERT_GT(seen, cap);
  EXPECT_LE(session.service()->statistics().remembered_bytes, cap);
}

}  // namespace
}  // namespace passgym::test
