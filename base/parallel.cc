#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <format>
#include <future>
#include <vector>

#include "base/cores.h"
#include "base/errors.h"

namespace passgym::base {
namespace {

constexpr std::chrono::milliseconds kBeat{20};

// Not an Error, so that no task takes it for a failure of its own.
struct CalledOff {};

}  // namespace

void CheckJobs(int jobs) {
  if (jobs < 1 || jobs > kMaxWorkers) {
    throw InputError(std::format("jobs must be from 1 to {}", kMaxWorkers));
  }
}

void InParallel(size_t count, int jobs, const Heartbeat& heartbeat,
                const std::function<void(size_t index, const Heartbeat&)>& task) {
  CheckJobs(jobs);
  const Heartbeat callers = heartbeat ? heartbeat : [] {};
  std::atomic<size_t> next = 0;
  const auto work = [&](const Heartbeat& beat) {
    for (size_t index = next++; index < count; index = next++) {
      beat();
      task(index, beat);
    }
  };
  if (jobs == 1) return work(callers);

  std::atomic<bool> is_off = false;
  const Heartbeat workers = [&] {
    if (is_off) throw CalledOff();
  };
  std::vector<std::future<void>> running;  // Each waits for its thread when it is destroyed.
  try {
    while (running.size() < std::min<size_t>(jobs, count)) {
      running.push_back(std::async(std::launch::async, work, workers));
    }
    while (!running.empty()) {
      running.front().wait_for(kBeat);
      callers();
      for (std::future<void>& worker : running) {
        if (worker.wait_for(Seconds(0)) == std::future_status::ready) worker.get();
      }
      std::erase_if(running, [](const std::future<void>& worker) { return !worker.valid(); });
    }
  } catch (...) {
    is_off = true;
    throw;
  }
}

}  // namespace passgym::base
