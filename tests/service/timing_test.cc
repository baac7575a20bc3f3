#include "service/api/timing.h"

#include <atomic>
#include <cmath>
#include <random>
#include <thread>

#include <gtest/gtest.h>

#include "base/timing_lock.h"
#include "tests/support/namespaces.h"

namespace passgym::test {
namespace {

TEST(Timing, AnInterruptedSampleDoesNotMoveTheMedian) {
  const Pair median = MedianOf({{2, 1}, {2, 900}, {4, 2}, {900, 1}, {2, 1}});
  EXPECT_DOUBLE_EQ(median.baseline, 2);
  EXPECT_DOUBLE_EQ(median.candidate, 1);
}

TEST(Timing, EveryCaseCountsTheSame) {
  const Timing timing{{{{8, 1}, {1000, 2000}}, {{8, 1}, {1000, 2000}}}};
  EXPECT_DOUBLE_EQ(timing.Overall().value(), 2);
  EXPECT_DOUBLE_EQ(timing.OfCase(1).value(), 0.5);
}

TEST(Timing, OneRoundProvesNothing) { EXPECT_EQ((Timing{{{{9, 1}}}}).Overall().low, 0); }

TEST(Timing, TheIntervalHoldsTheTruthNineteenTimesInTwenty) {
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed)
  std::lognormal_distribution<double> noise(0, 0.1);
  for (const int rounds : {2, 3, 8, 11, 40}) {
    int held = 0;
    for (int trial = 0; trial < 10'000; ++trial) {
      Timing timing;
      for (int i = 0; i < rounds; ++i) timing.rounds.push_back({{1.5 * noise(engine), 1}});
      held += static_cast<int>(timing.Overall().low < 1.5 && 1.5 < timing.Overall().high);
    }
    EXPECT_NEAR(held, 9'500, 80) << rounds;
  }
}

TEST(Timing, LostTimeIsADisturbanceOnlyIfTheProcessorWasTakenAway) {
  const Seconds elapsed(0.2);
  EXPECT_TRUE((ProcessorUsage{.processor_seconds = 0.1, .preemptions = 30}).WasDisturbed(elapsed));
  EXPECT_FALSE((ProcessorUsage{.processor_seconds = 0.01, .preemptions = 2}).WasDisturbed(elapsed));
  EXPECT_FALSE((ProcessorUsage{.processor_seconds = 0.2, .preemptions = 30}).WasDisturbed(elapsed));
}

TEST(TimingLock, TimingIsAlone) {
  std::atomic<int> working = 0;
  std::atomic<int> timing = 0;
  const auto take_turns = [&](TimingLock::Use use) {
    for (int turn = 0; turn < 20; ++turn) {
      const TimingLock lock(use, {});
      ++(use == TimingLock::kWork ? working : timing);
      std::this_thread::sleep_for(std::chrono::microseconds(300));
      EXPECT_EQ(timing, static_cast<int>(use == TimingLock::kTiming));
      EXPECT_EQ(working == 0, use == TimingLock::kTiming);
      --(use == TimingLock::kWork ? working : timing);
    }
  };
  std::vector<std::jthread> threads;
  for (const auto use : {TimingLock::kWork, TimingLock::kTiming}) {
    threads.emplace_back(take_turns, use);
    threads.emplace_back(take_turns, use);
  }
}

}  // namespace
}  // namespace passgym::test
