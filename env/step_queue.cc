#include "env/step_queue.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <utility>

namespace passgym::env {
namespace {

struct Step {
  size_t index = 0;
  size_t service = 0;
  std::exception_ptr error;
};

}  // namespace

struct StepQueue::Shared {
  // Ends when all that waits is at busy services. The workers at those will come to it.
  void Work() {
    std::unique_lock lock(mutex);
    const auto can_start = [this](const Step& one) { return !busy.contains(one.service); };
    for (auto next = std::ranges::find_if(waiting, can_start); next != waiting.end();
         next = std::ranges::find_if(waiting, can_start)) {
      Step taken = *next;
      waiting.erase(next);
      busy.insert(taken.service);
      lock.unlock();
      try {
        step(taken.index);
      } catch (...) {
        taken.error = std::current_exception();
      }
      lock.lock();
      busy.erase(taken.service);
      finished.push_back(std::move(taken));
      has_finished.notify_one();
    }
    --workers;
  }

  std::function<void(size_t)> step;
  std::mutex mutex;
  std::condition_variable has_finished;
  std::deque<Step> waiting;
  std::deque<Step> finished;
  std::set<size_t> busy;  // Services.
  int workers = 0;
};

StepQueue::StepQueue(service::ServicePool& pool, base::Heartbeat heartbeat,
                     std::function<void(size_t)> step)
    : pool_(&pool),
      heartbeat_(std::move(heartbeat)),
      shared_(std::make_shared<base::PerProcess<Shared>>(
          [step = std::move(step)] { return Shared{step}; })) {}

StepQueue::~StepQueue() {
  const std::scoped_lock lock((*shared_)->mutex);
  (*shared_)->waiting.clear();
}

void StepQueue::RequireSameProcess() const {
  if (IsOrphaned())
    throw base::InputError("steps had been sent and not received when the process forked");
}

void StepQueue::Add(size_t index, size_t service) {
  RequireSameProcess();
  fork_depth_ = base::ForkDepth();
  added_.insert(index);
  const std::scoped_lock lock((*shared_)->mutex);
  (*shared_)->waiting.push_back({index, service});
  if ((*shared_)->workers == pool_->size()) return;
  ++(*shared_)->workers;
  pool_->Submit([shared = shared_](const auto& /*service*/) { (*shared)->Work(); });
}

std::unique_lock<std::mutex> StepQueue::WaitUntil(const std::function<bool()>& condition) const {
  RequireSameProcess();
  std::unique_lock lock((*shared_)->mutex);
  while (!(*shared_)->has_finished.wait_for(lock, service::ServicePool::kBeat, condition)) {
    lock.unlock();
    if (heartbeat_) heartbeat_();
    lock.lock();
  }
  return lock;
}

std::vector<size_t> StepQueue::Take(size_t count, const std::function<void(size_t)>& on_error) {
  std::deque<Step>& finished = (*shared_)->finished;
  const std::unique_lock lock = WaitUntil([&] { return finished.size() >= count; });
  const auto end = finished.begin() + static_cast<ptrdiff_t>(count);
  const auto failed =
      std::find_if(finished.begin(), end, [](const Step& step) { return step.error != nullptr; });
  if (failed != end) {
    const Step step = std::move(*failed);
    finished.erase(failed);
    added_.erase(step.index);
    on_error(step.index);
    std::rethrow_exception(step.error);
  }
  std::vector<size_t> indices(count);
  std::transform(finished.begin(), end, indices.begin(), std::mem_fn(&Step::index));
  finished.erase(finished.begin(), end);
  for (const size_t index : indices) added_.erase(index);
  return indices;
}

void StepQueue::Await(size_t index) const {
  if (Has(index))
    WaitUntil([&] { return std::ranges::count((*shared_)->finished, index, &Step::index) > 0; });
}

void StepQueue::Drop(size_t index) {
  Await(index);
  if (added_.erase(index) == 0) return;
  const std::scoped_lock lock((*shared_)->mutex);
  std::erase_if((*shared_)->finished, [&](const Step& step) { return step.index == index; });
}

}  // namespace passgym::env
