#include "service/client/service_pool.h"

#include <format>

namespace passgym {

ServicePool::ServicePool(Service& model, int workers) : heartbeat_(model.options().heartbeat) {
  if (workers < 1 || workers > kMaxWorkers) {
    throw InputError(std::format("the number of workers must be from 1 to {}", kMaxWorkers));
  }
  const Heartbeat give_up_when_stopped = [stop = stop_.get_token()] {
    if (stop.stop_requested()) throw Error("the pool of services has been closed");
  };
  for (int i = 0; i < workers; ++i) {
    threads_.emplace_back([this, service = model.Sibling(give_up_when_stopped)] {
      Work(stop_.get_token(), service);
    });
  }
}

ServicePool::~ServicePool() { stop_.request_stop(); }

void ServicePool::Enqueue(Job job) {
  {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(job));
  }
  has_work_.notify_one();
}

void ServicePool::Work(const std::stop_token& stop, const std::shared_ptr<Service>& service) {
  for (;;) {
    std::unique_lock lock(mutex_);
    has_work_.wait(lock, stop, [this] { return !waiting_.empty(); });
    if (stop.stop_requested()) return;
    const Job job = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    job(service);
  }
}

}  // namespace passgym
