#include "service/client/service_pool.h"

#include <atomic>
#include <latch>

#include <gtest/gtest.h>

#include "base/cores.h"
#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr Seconds kLong{1};

TEST(Agenda, GivesTheLongestChoreOfTheFullestIdleService) {
  const std::vector<Chore> chores = {
      {0, Seconds(5)}, {3, Seconds(2)}, {3, Seconds(4)}, {1, Seconds(1)}};
  Agenda agenda(chores);
  EXPECT_EQ(agenda.Take(), 2);
  EXPECT_EQ(agenda.Take(), 0);
  EXPECT_EQ(agenda.Take(), 3);
  EXPECT_EQ(agenda.Take(), std::nullopt);
  EXPECT_EQ(agenda.left(), 1);
  agenda.Finish(2);
  EXPECT_EQ(agenda.Take(), 1);
  EXPECT_EQ(agenda.left(), 0);
}

TEST(ServicePool, DoesEachChoreOnceWithinItsWorkersAndOneAtAService) {
  Service model;
  ServicePool pool(model, 3, 5);
  Rng rng(0);
  for (int round = 0; round < 200; ++round) {
    std::vector<Chore> chores(rng.Below(20));
    for (Chore& chore : chores) chore = {rng.Below(5), kLong * rng.Below(3)};
    std::vector<int> calls(chores.size());
    std::array<std::atomic<bool>, 5> is_busy{};
    std::atomic<int> running = 0;
    pool.RunAll(chores, [&](size_t i) {
      EXPECT_LE(++running, 3);
      EXPECT_FALSE(is_busy.at(chores[i].service).exchange(true));
      std::this_thread::sleep_for(std::chrono::microseconds(10));
      ++calls[i];
      is_busy.at(chores[i].service) = false;
      --running;
    });
    EXPECT_THAT(calls, Each(1));
  }
}

TEST(ServicePool, GivesEachWorkerACoreIfTheyFillTheMachineAndOnlyForTheBatch) {
  const std::vector<int> all = AllowedCores();
  if (all.size() < 2 || all.size() > 64) GTEST_SKIP() << "needs from 2 to 64 cores";
  Service model;
  const auto cores_of = [](Service& service) {
    service.CheckPasses("dce");
    return AllowedCores(service.statistics().pid);
  };
  for (const size_t workers : {all.size() - 1, all.size()}) {
    ServicePool pool(model, static_cast<int>(workers));
    std::vector<Chore> chores(workers);
    for (size_t i = 0; i < workers; ++i) chores[i] = {i, kLong};
    std::latch all_at_work(std::ssize(chores));
    std::vector<std::vector<int>> seen(workers);
    pool.RunAll(chores, [&](size_t i) {
      all_at_work.arrive_and_wait();
      seen[i] = cores_of(*pool.services()[i]);
      EXPECT_EQ(AllowedCores(), all);
    });
    std::ranges::sort(seen);
    for (size_t i = 0; i < workers; ++i) {
      EXPECT_EQ(seen[i], workers == all.size() ? std::vector{all[i]} : all);
      EXPECT_EQ(cores_of(*pool.services()[i]), all);
    }
  }
}

TEST(ServicePool, OneWorkerTakesOnAllThatWaitsWhileAnotherIsHeldUp) {
  Service model;
  ServicePool pool(model, 2, 8);
  std::vector<Chore> chores(8);
  for (size_t i = 0; i < chores.size(); ++i) chores[i] = {i, kLong};
  std::promise<void> rest_done;
  std::atomic<int> done = 0;
  pool.RunAll(chores, [&](size_t i) {
    if (i == 0) {
      EXPECT_EQ(rest_done.get_future().wait_for(60 * kLong), std::future_status::ready);
    } else if (++done == 7) {
      rest_done.set_value();
    }
  });
}

TEST(ServicePool, QuickChoresStayWithTheCallerUntilOneProvesSlow) {
  Service model;
  const std::vector<Chore> chores = {{0}, {1}, {2}};
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  // A busy machine can make any chore slow, but not in every round.
  int rounds_alone = 0;
  for (int round = 0; round < 50; ++round) {
    ServicePool fresh(model, 2, 3);
    const auto before = threads();
    fresh.RunAll(chores, [](size_t /*chore*/) {});
    rounds_alone += threads() <= before ? 1 : 0;
  }
  EXPECT_GT(rounds_alone, 25);

  ServicePool pool(model, 2, 3);
  std::latch both_running(2);
  pool.RunAll(chores, [&](size_t i) {
    if (i == 0) return std::this_thread::sleep_for(std::chrono::milliseconds(1));
    both_running.arrive_and_wait();
  });
}

TEST(ServicePool, ThrowsTheFirstChoresErrorOnceAllAreDone) {
  Service model;
  ServicePool pool(model, 2, 4);
  const std::vector<Chore> chores = {{0, kLong}, {1, kLong}, {2, 2 * kLong}, {3, 3 * kLong}};
  std::atomic<int> calls = 0;
  const auto work = [&](size_t i) {
    ++calls;
    if (i > 0) throw InputError("chore " + std::to_string(i));
  };
  EXPECT_THAT([&] { pool.RunAll(chores, work); }, Refuses("chore 1"));
  EXPECT_EQ(calls, 4);
}

TEST(ServicePool, TheCallersHeartbeatBreaksOffEveryWorker) {
  std::atomic<int> hanging = 0;
  ServiceOptions options = WithFaultyPlugin();
  options.timeout = std::chrono::hours(1);
  options.heartbeat = [&, caller = std::this_thread::get_id()] {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    if (hanging == 2) throw Error("enough");
  };
  const Session model = Open(DataFile("clamp.c"), {}, options);
  ServicePool pool(*model.service(), 2, 3);
  const std::vector<Chore> chores = {{0, kLong}, {1, kLong}, {2, kLong}};
  const auto hang = [&](size_t i) {
    ++hanging;
    Session(pool.services()[i], model.unit()).Apply("test-hang");
  };
  EXPECT_THAT([&] { pool.RunAll(chores, hang); }, ThrowsMessage<Error>(HasSubstr("enough")));
  EXPECT_EQ(hanging, 2);
}

TEST(ServicePool, ItsServicesDivideOneCacheAndShareWhatTheyLearn) {
  const Session model = Open(DataFile("clamp.c"));
  ServicePool pool(*model.service(), 2, 8);
  size_t bytes = 0;
  for (const auto& service : pool.services()) bytes += service->options().snapshot_bytes();
  EXPECT_EQ(bytes, model.service()->options().snapshot_bytes());

  auto step = pool.Submit([&](const std::shared_ptr<Service>& service) {
    Session session(service, model.unit());
    session.Apply("function(sroa)");
    return session.state().key;
  });
  const Digest key = pool.Await(step);
  Session other(pool.services().back(), model.unit());
  other.Apply("function(sroa)");
  EXPECT_EQ(other.state().key, key);
  EXPECT_EQ(other.service()->statistics().starts, 0);
}

}  // namespace
}  // namespace passgym::test
