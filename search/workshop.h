// Compiles pipelines for the evaluator: on demand, or ahead of time on a pool of services.
#pragma once

#include <future>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "env/problem.h"
#include "search/compile_pace.h"
#include "search/function_pricer.h"
#include "service/client/service_pool.h"

namespace passgym {

// A pipeline, and what is to be found out about it.
struct Query {
  Pipeline pipeline;
  bool wants_cost = true;
  bool wants_functions = false;
};

class Workshop {
 public:
  struct Product {
    // At the pipeline's end. Its cost is at hand, if that was wanted and takes no run. Absent if
    // the pipeline fell behind the pace.
    std::optional<Session> session;
    FunctionCosts functions;
    Seconds time{};
  };

  Workshop(Problem& problem, int jobs);

  // From now on, a pipeline that takes much longer to compile than the baseline is given up.
  void KeepPace(size_t copies);

  // With several jobs, starts on these in order, and drops any others that were to come.
  void Prepare(std::span<const Query> queries);

  // Throws CompilerFailure, also where a pipeline whose cost is wanted breaks the contract.
  Product Compile(const Query& query);

  void EndBatch() { pricer_.EndBatch(); }

  // How many pipelines it takes to keep the workers busy. 0 with one job.
  size_t appetite() const { return pool_ ? 2 * pool_->size() : 0; }

 private:
  struct Order {
    std::shared_ptr<void> wanted;  // A worker skips the order once this is gone.
    std::future<Product> product;
  };

  Product Make(const Query& query, std::shared_ptr<Service> service,
               std::optional<Seconds> allowance);
  FunctionCosts PriceFunctions(Session& session, const Pipeline& pipeline);
  std::optional<Seconds> Allowance() const;

  Problem& problem_;
  FunctionPricer pricer_;
  std::optional<CompilePace> pace_;
  std::map<std::string, Order> orders_;
  std::optional<ServicePool> pool_;
};

}  // namespace passgym
