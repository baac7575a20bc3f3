// Service processes that share what any of them learns, and threads to keep them busy. Both start
// when they are first needed, and again in a forked client.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "service/client/agenda.h"
#include "service/client/service.h"

namespace passgym::service {

class ServicePool {
 public:
  // How often one who waits for the workers keeps up the heartbeat.
  static constexpr std::chrono::milliseconds kBeat{20};

  // The services have the options and the memory of `model`, and divide one service's cache of
  // snapshots between them. There are `services` of them, or one for each worker if that is more.
  // Throws InputError.
  ServicePool(Service& model, int workers, int services = 0);

  // Drops the tasks that wait, and breaks off those that wait for a service.
  ~ServicePool();

  // The next free worker calls `task` with its service.
  template <typename Task>
  auto Submit(Task task) {
    using Result = std::invoke_result_t<Task, const std::shared_ptr<Service>&>;
    const auto packaged =
        std::make_shared<std::packaged_task<Result(const std::shared_ptr<Service>&)>>(
            std::move(task));
    Enqueue([packaged](const std::shared_ptr<Service>& service) { (*packaged)(service); }, 1);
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

  // Calls `work` with the index of each chore, at most `size()` at once and one for each service.
  // The caller is one of the workers, and the only one while chores are as quick as expected.
  //
  // If chores throw, the others are still done, and the first one's exception is thrown. If the
  // model's heartbeat throws, they are broken off. Either way none is running on return.
  void RunAll(std::span<const Chore> chores, const std::function<void(size_t)>& work);

  int size() const { return workers_; }
  const std::vector<std::shared_ptr<Service>>& services() const { return services_; }

 private:
  class Batch;
  using Job = std::function<void(const std::shared_ptr<Service>&)>;

  struct Crew {
    std::stop_source stop;
    std::mutex mutex;
    std::condition_variable_any has_work;
    std::deque<Job> waiting;
    std::vector<std::jthread> threads;
  };

  void Enqueue(const Job& job, size_t copies);
  static void Work(Crew& crew, const std::shared_ptr<Service>& service);

  int workers_;
  base::Heartbeat heartbeat_;
  std::vector<int> cores_;  // One for each worker of a batch, or none.
  std::vector<std::shared_ptr<Service>> services_;
  base::PerProcess<Crew> crew_{[] { return Crew(); }};
};

}  // namespace passgym::service
