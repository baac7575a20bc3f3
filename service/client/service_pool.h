// Threads that each have a service process of their own, and share what any of them learns.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "service/client/service.h"

namespace passgym {

class ServicePool {
 public:
  static constexpr int kMaxWorkers = 256;

  // The workers have the options and the memory of `model`. Throws InputError.
  ServicePool(Service& model, int workers);

  // Drops the tasks that wait, and breaks off those that wait for a service.
  ~ServicePool();

  // The next free worker calls `task` with its service.
  template <typename Task>
  auto Submit(Task task) {
    using Result = std::invoke_result_t<Task, const std::shared_ptr<Service>&>;
    const auto packaged =
        std::make_shared<std::packaged_task<Result(const std::shared_ptr<Service>&)>>(
            std::move(task));
    Enqueue([packaged](const std::shared_ptr<Service>& service) { (*packaged)(service); });
    return packaged->get_future();
  }

  // The task's result or exception. Keeps up the model's heartbeat meanwhile.
  template <typename Result>
  Result Await(std::future<Result>& future) const {
    while (future.wait_for(kBeat) != std::future_status::ready) {
      if (heartbeat_) heartbeat_();
    }
    return future.get();
  }

  int size() const { return static_cast<int>(threads_.size()); }

 private:
  using Job = std::function<void(const std::shared_ptr<Service>&)>;
  static constexpr std::chrono::milliseconds kBeat{20};

  void Enqueue(Job job);
  void Work(const std::stop_token& stop, const std::shared_ptr<Service>& service);

  Heartbeat heartbeat_;
  std::stop_source stop_;
  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::deque<Job> waiting_;
  std::vector<std::jthread> threads_;
};

}  // namespace passgym
