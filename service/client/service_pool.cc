#include "service/client/service_pool.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <format>
#include <utility>

#include "base/cores.h"
#include "service/client/connection.h"

namespace passgym::service {
namespace {

// Less work than this is done sooner than another thread could be woken for it.
constexpr std::chrono::microseconds kWorthSharing{100};

// What the current thread is doing for a pool.
struct Duty {
  std::stop_source* stop = nullptr;  // Breaks it off.
  bool is_pools_own = false;         // Such a thread never runs the user's heartbeat.
};

thread_local Duty duty;

class OnDuty {
 public:
  explicit OnDuty(Duty next) : previous_(std::exchange(duty, next)) {}
  OnDuty(const OnDuty&) = delete;
  OnDuty& operator=(const OnDuty&) = delete;
  ~OnDuty() { duty = previous_; }

 private:
  Duty previous_;
};

// The heartbeat of a pool's services, which may outlive it.
void Beat(const base::Heartbeat& users) {
  if (duty.is_pools_own) {
    if (duty.stop->stop_requested())
      throw base::Error("the pool of services has given this work up");
    return;
  }
  try {
    if (users) users();
  } catch (...) {
    if (duty.stop != nullptr) duty.stop->request_stop();
    throw;
  }
}

}  // namespace

// One call of RunAll. A helper that arrives after the call has returned finds nothing to take.
class ServicePool::Batch {
 public:
  Batch(std::span<const Chore> chores, const std::function<void(size_t)>& work,
        std::span<const int> cores)
      : agenda_(chores), work_(work), cores_(cores) {}

  void Help() {
    const OnDuty helping({&stop_, /*is_pools_own=*/true});
    const ServicesOnCore placed(TakeCore());
    while (DoOne()) continue;
  }

  // `call_for_help` is called once a chore has taken long enough to be worth sharing.
  void Lead(const base::Heartbeat& heartbeat, const std::function<void()>& call_for_help) {
    const OnDuty leading({&stop_, /*is_pools_own=*/false});
    const ServicesOnCore placed(TakeCore());
    try {
      base::Clock::time_point last_beat = base::Clock::now();
      for (base::Clock::time_point start = last_beat; DoOne();) {
        const base::Clock::time_point now = base::Clock::now();
        if (now - std::exchange(start, now) > kWorthSharing) call_for_help();
        // Many short chores never wait long enough for a beat of their own.
        if (now - last_beat < kBeat) continue;
        Beat(heartbeat);
        last_beat = now;
      }
      while (!AwaitHelpers()) Beat(heartbeat);
      // A chore caught what the heartbeat threw.
      if (stop_.stop_requested()) throw base::Error("the batch was broken off");
    } catch (...) {
      stop_.request_stop();
      while (!AwaitHelpers()) continue;
      error_ = nullptr;
      throw;
    }
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  std::optional<int> TakeCore() {
    return cores_.empty() ? std::nullopt : std::optional(cores_[arrivals_++]);
  }

  // False if there is none to take. Any that are left then fall to the threads at their services.
  bool DoOne() {
    std::unique_lock lock(mutex_);
    const std::optional<size_t> chore = stop_.stop_requested() ? std::nullopt : agenda_.Take();
    if (!chore) {
      if (running_ == 0) is_idle_.notify_one();
      return false;
    }
    ++running_;
    lock.unlock();
    std::exception_ptr error;
    try {
      work_(*chore);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    --running_;
    agenda_.Finish(*chore);
    if (!error) return true;
    // Only the leader's heartbeat stops a batch.
    if (!duty.is_pools_own && stop_.stop_requested()) std::rethrow_exception(error);
    if (!error_ || *chore < failed_chore_) {
      error_ = std::move(error);
      failed_chore_ = *chore;
    }
    return true;
  }

  bool AwaitHelpers() {
    std::unique_lock lock(mutex_);
    return is_idle_.wait_for(lock, kBeat, [this] {
      return running_ == 0 && (agenda_.left() == 0 || stop_.stop_requested());
    });
  }

  Agenda agenda_;
  const std::function<void(size_t)>& work_;
  std::span<const int> cores_;
  std::atomic<size_t> arrivals_ = 0;
  std::stop_source stop_;
  std::mutex mutex_;
  std::condition_variable is_idle_;
  int running_ = 0;
  std::exception_ptr error_;
  size_t failed_chore_ = 0;
};

ServicePool::ServicePool(Service& model, int workers, int services)
    : workers_(workers), heartbeat_(model.options().heartbeat) {
  if (workers < 1 || workers > base::kMaxWorkers) {
    throw base::InputError(
        std::format("the number of workers must be from 1 to {}", base::kMaxWorkers));
  }
  // With cores left over, other programs may be using any of them.
  if (workers > 1 && workers == base::UsableCores()) cores_ = base::AllowedCores();
  const Company company{.processes = std::max(services, workers),
                        .has_spare_cores = 2 * workers <= base::UsableCores()};
  for (int i = 0; i < company.processes; ++i) {
    services_.push_back(model.Sibling([users = heartbeat_] { Beat(users); }, company));
  }
}

ServicePool::~ServicePool() { crew_->stop.request_stop(); }

void ServicePool::RunAll(std::span<const Chore> chores, const std::function<void(size_t)>& work) {
  if (chores.empty()) return;
  const auto batch = std::make_shared<Batch>(chores, work, cores_);
  size_t helpers = std::min<size_t>(workers_, chores.size()) - 1;
  const auto call_for_help = [&] {
    if (helpers == 0) return;
    Enqueue([batch](const auto& /*service*/) { batch->Help(); }, std::exchange(helpers, 0));
  };
  base::Seconds expected{};
  for (const Chore& chore : chores) expected += chore.expected;
  if (expected > kWorthSharing) call_for_help();
  batch->Lead(heartbeat_, call_for_help);
}

void ServicePool::Enqueue(const Job& job, size_t copies) {
  Crew& crew = *crew_.operator->();
  {
    const std::scoped_lock lock(crew.mutex);
    while (std::ssize(crew.threads) < workers_) {
      // A thread that owned its service would keep it alive in a forked child.
      crew.threads.emplace_back(Work, std::ref(crew), std::cref(services_[crew.threads.size()]));
    }
    crew.waiting.insert(crew.waiting.end(), copies, job);
  }
  for (size_t i = 0; i < copies; ++i) crew.has_work.notify_one();
}

void ServicePool::Work(Crew& crew, const std::shared_ptr<Service>& service) {
  const OnDuty working({&crew.stop, /*is_pools_own=*/true});
  const std::stop_token stop = crew.stop.get_token();
  for (;;) {
    std::unique_lock lock(crew.mutex);
    crew.has_work.wait(lock, stop, [&] { return !crew.waiting.empty(); });
    if (stop.stop_requested()) return;
    const Job job = std::move(crew.waiting.front());
    crew.waiting.pop_front();
    lock.unlock();
    job(service);
  }
}

}  // namespace passgym::service
