#include "base/timing_lock.h"

#include <condition_variable>
#include <mutex>

#include "base/per_process.h"

namespace passgym::base {
namespace {

struct Holders {
  std::mutex mutex;
  std::condition_variable changed;
  int working = 0;
  bool is_timing = false;  // Also while it waits for the work to end, so that it cannot starve.
};

Holders& LockHolders() {
  // Never destroyed: a daemon thread may still work while the process exits.
  static auto& holders = *new PerProcess<Holders>([] { return Holders(); });
  return *holders.operator->();
}

}  // namespace

TimingLock::TimingLock(Use use, const Heartbeat& heartbeat) : use_(use), fork_depth_(ForkDepth()) {
  constexpr std::chrono::milliseconds kBeat{20};
  Holders& holders = LockHolders();
  std::unique_lock lock(holders.mutex);
  const auto wait_until = [&](const auto& condition) {
    while (!holders.changed.wait_for(lock, kBeat, condition)) {
      lock.unlock();
      if (heartbeat) heartbeat();
      lock.lock();
    }
  };
  wait_until([&] { return !holders.is_timing; });
  if (use == kWork) {
    ++holders.working;
    return;
  }
  holders.is_timing = true;
  try {
    wait_until([&] { return holders.working == 0; });
  } catch (...) {
    lock.lock();
    holders.is_timing = false;
    holders.changed.notify_all();
    throw;
  }
}

TimingLock::~TimingLock() {
  if (fork_depth_ != ForkDepth()) return;
  Holders& holders = LockHolders();
  const std::scoped_lock lock(holders.mutex);
  if (use_ == kWork) --holders.working;
  if (use_ == kTiming) holders.is_timing = false;
  holders.changed.notify_all();
}

}  // namespace passgym::base
