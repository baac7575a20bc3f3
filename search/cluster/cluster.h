// A Ray cluster, reached through a Python process (python/passgym/_ray.py). A task is a JSON value
// that holds all it needs. Threads may share it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <semaphore>
#include <string>

#include <nlohmann/json.hpp>

#include "base/process.h"

namespace passgym::search {

struct ClusterOptions {
  std::string address;      // As for ray.init, such as "auto".
  std::string python;       // If empty, PASSGYM_PYTHON, or else python3.
  std::string runtime_env;  // Ray's, as JSON. May be empty.
};

struct ClusterTask {
  std::string kind;  // Tells the worker which function to call.
  nlohmann::json order;
  bool wants_a_node = false;     // To itself, for timing.
  bool reads_the_clock = false;  // Then the node must have this machine's processor.
  std::string attachment;        // A pickled Python strategy.
};

class Cluster {
 public:
  // `local_jobs` limits Here. Throws ToolchainError if Ray or the cluster is not there.
  Cluster(const ClusterOptions& options, int local_jobs, const base::Heartbeat& heartbeat);

  // How many threads keep it busy.
  int threads() const { return threads_; }

  // Waits for the answer. A task whose node is lost runs again on another. Throws what it threw.
  nlohmann::json Run(const ClusterTask& task, const base::Heartbeat& heartbeat);

  // For the part of a task's work that stays on this machine. There need be no cluster.
  static void Here(Cluster* cluster, const base::Heartbeat& heartbeat,
                   const std::function<void()>& work);

 private:
  base::Fd socket_;
  std::optional<base::Child> bridge_;
  int threads_ = 1;
  std::counting_semaphore<> local_jobs_;
};

// The worker's side: passes the order to `work`, and returns what Run takes for its answer or
// error.
std::string AnswerTask(std::string_view message,
                       const std::function<nlohmann::json(const nlohmann::json& order)>& work);

}  // namespace passgym::search
