// Compiles pipelines for the evaluator: on demand, or ahead of time on a pool of services.
#pragma once

#include <future>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "env/problem.h"
#include "search/compile_pace.h"
#include "service/client/service_pool.h"

namespace passgym {

class Workshop {
 public:
  Workshop(Problem& problem, int jobs);

  // From now on, a pipeline that takes much longer to compile than the baseline is given up.
  void KeepPace(size_t copies);

  // Starts on these, in order, and drops any others that were to come. Needs several jobs.
  void Prepare(const std::vector<Pipeline>& pipelines);

  // A session at the pipeline's end, whose cost is known unless it takes a run. Nothing if it fell
  // behind the pace. Throws CompilerFailure.
  std::optional<Session> Compile(const Pipeline& pipeline);

  // How many pipelines it takes to keep the workers busy. 0 with one job.
  size_t appetite() const { return pool_ ? 2 * pool_->size() : 0; }

 private:
  struct Product {
    std::optional<Session> session;
    Seconds time{};
  };

  struct Order {
    std::shared_ptr<void> wanted;  // A worker skips the order once this is gone.
    std::future<Product> product;
  };

  Product Make(const Pipeline& pipeline, std::shared_ptr<Service> service,
               std::optional<Seconds> allowance) const;
  std::optional<Seconds> Allowance() const;

  Problem& problem_;
  std::optional<CompilePace> pace_;
  std::map<std::vector<std::string>, Order> orders_;
  std::optional<ServicePool> pool_;
};

}  // namespace passgym
