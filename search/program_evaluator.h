// The evaluator for one program. It compiles plans on demand, or ahead of time on a pool of
// services. A plan is judged by the contract, and is run and compared before it becomes the best.
#pragma once

#include <future>
#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "search/compile_pace.h"
#include "search/evaluator.h"
#include "search/function_cost_cache.h"
#include "search/journal.h"
#include "service/client/service_pool.h"

namespace passgym::search {

class ProgramEvaluator final : public Evaluator {
 public:
  // The actions say what its space has. Prices the baseline, or throws CompilerFailure.
  ProgramEvaluator(env::Problem& problem, std::vector<plan::Action> actions, Options options,
                   Journal* journal = nullptr);

  env::Problem& problem() const { return problem_; }
  const std::vector<plan::Action>& actions() const { return actions_; }

  // Its steps, by the names of actions where they have one.
  std::vector<std::string> NamesOfSteps(const plan::Plan& plan) const;

 private:
  struct Compiled {
    plan::Lowered lowered;
    // At the pipeline's end. Its cost is at hand, if that was wanted and takes no run. Absent if it
    // fell behind the pace.
    std::optional<service::Session> session;
    service::FunctionCosts functions;
    service::FunctionList facts;
    base::Seconds time{};
  };

  struct Pending {
    std::shared_ptr<void> wanted;  // A worker skips it once this is gone.
    std::future<Compiled> compiled;
  };

  Evaluation Price(const Request& request) override;
  base::Digest KeyOf(const plan::Plan& plan) override;
  void Prepare(std::span<const Request> requests) override;
  void EndBatch() override { function_costs_.EndBatch(); }

  static base::Digest QuestionOf(const Request& request);
  Evaluation PriceAnew(const Request& request);
  Compiled Compile(const Request& request, std::shared_ptr<service::Service> service,
                   std::optional<base::Seconds> allowance);
  void PriceFunctions(service::Session& session, Compiled& compiled);
  std::optional<base::Seconds> Allowance() const;

  env::Problem& problem_;
  std::vector<plan::Action> actions_;
  Journal* journal_;
  FunctionCostCache function_costs_;
  std::optional<CompilePace> pace_;
  std::map<std::tuple<plan::Plan, bool, bool>, Pending> pending_;
  std::optional<service::ServicePool> pool_;
};

}  // namespace passgym::search
