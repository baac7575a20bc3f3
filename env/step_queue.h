// Steps of environments that a pool's workers take while the caller goes on. They start in the
// order in which they were added, except that one whose service is busy lets the others pass.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "service/client/service_pool.h"

namespace passgym::env {

// One thread at a time may use it. A wait keeps up the heartbeat, and loses nothing if that throws.
class StepQueue {
 public:
  // `step` is called with an environment's index, for as long as the pool lives.
  StepQueue(service::ServicePool& pool, base::Heartbeat heartbeat,
            std::function<void(size_t)> step);
  StepQueue(const StepQueue&) = delete;
  StepQueue& operator=(const StepQueue&) = delete;
  ~StepQueue();  // Drops the steps that have not started.

  void Add(size_t index, size_t service);

  // The steps that were added, and not taken or dropped since.
  bool Has(size_t index) const { return added_.contains(index); }
  size_t size() const { return added_.size(); }

  // Whether they were added before this process was forked off, and so will never finish.
  bool IsOrphaned() const { return !added_.empty() && fork_depth_ != base::ForkDepth(); }

  // Waits for the first `count` steps to finish. If one has thrown, that one alone is taken:
  // `on_error` gets its index, and its exception is thrown.
  std::vector<size_t> Take(size_t count, const std::function<void(size_t)>& on_error);

  // These wait until the environment's step, if it has one, is finished.
  void Await(size_t index) const;
  void Drop(size_t index);

 private:
  struct Shared;

  void RequireSameProcess() const;
  std::unique_lock<std::mutex> WaitUntil(const std::function<bool()>& condition) const;

  service::ServicePool* pool_;
  base::Heartbeat heartbeat_;
  std::set<size_t> added_;
  int fork_depth_ = 0;  // Of the process that added them.
  std::shared_ptr<base::PerProcess<Shared>> shared_;
};

}  // namespace passgym::env
