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
#include "service/client/service_pool.h"

namespace passgym {

class ProgramEvaluator final : public Evaluator {
 public:
  // The actions say what its space has. Prices the baseline, or throws CompilerFailure.
  ProgramEvaluator(Problem& problem, std::vector<Action> actions, Options options);

  Problem& problem() const { return problem_; }
  const std::vector<Action>& actions() const { return actions_; }

  // Its steps, by the names of actions where they have one.
  std::vector<std::string> NamesOfSteps(const plan::Plan& plan) const;

 private:
  struct Compiled {
    plan::Lowered lowered;
    // At the pipeline's end. Its cost is at hand, if that was wanted and takes no run. Absent if it
    // fell behind the pace.
    std::optional<Session> session;
    FunctionCosts functions;
    FunctionList facts;
    Seconds time{};
  };

  struct Pending {
    std::shared_ptr<void> wanted;  // A worker skips it once this is gone.
    std::future<Compiled> compiled;
  };

  Evaluation Price(const Request& request) override;
  Digest KeyOf(const plan::Plan& plan) override;
  void Prepare(std::span<const Request> requests) override;
  void EndBatch() override { function_costs_.EndBatch(); }

  Compiled Compile(const Request& request, std::shared_ptr<Service> service,
                   std::optional<Seconds> allowance);
  void PriceFunctions(Session& session, Compiled& compiled);
  std::optional<Seconds> Allowance() const;

  Problem& problem_;
  std::vector<Action> actions_;
  FunctionCostCache function_costs_;
  std::optional<CompilePace> pace_;
  std::map<std::tuple<plan::Plan, bool, bool>, Pending> pending_;
  std::optional<ServicePool> pool_;
};

}  // namespace passgym
