// Prices plans for a strategy. It alone counts the budget and keeps the best so far. A subclass
// says what a plan costs: on one program, on several at once, or in a whole build.
#pragma once

#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/rng.h"
#include "env/space.h"

namespace passgym::search {

inline constexpr double kRejected = std::numeric_limits<double>::infinity();

struct SearchProgress {
  int evaluations = 0;
  double best = 0;
  double baseline = 0;
  double fraction_done = 0;  // Of the budget or the time, whichever is further along.
};

// What became of a plan.
struct Evaluation {
  bool failed() const { return !failure.empty(); }

  plan::Plan plan;          // If its cost was wanted, less the steps that did nothing.
  std::string failure;      // Why it was rejected, or was not tried.
  double cost = kRejected;  // If it was wanted.
  // Of the functions that it leaves, if they were wanted and the objective can tell.
  service::FunctionCosts functions;
  service::FunctionList facts;
};

// A plan, and what is to be found out about it.
struct Request {
  plan::Plan plan;
  bool wants_cost = true;
  bool wants_functions = false;
  const Evaluation* parent = nullptr;  // What it was made from, for logs.
};

class Evaluator {
 public:
  struct Options {
    int budget = 0;  // Distinct plans, cached or not. The baseline is free.
    std::optional<base::Seconds> time;
    int jobs = 1;  // Workers for the plans of a batch.
    std::function<void(const SearchProgress&)> on_progress;
    std::function<void(const Request&, const Evaluation&)>
        on_evaluation;  // That the budget counts.
    // Not only one that would be the best, so that no cost depends on the order of plans.
    bool checks_every_plan = false;
    bool keeps_to_llvms_passes = false;  // For a compiler that can load no plugin.
    // If given, a search that works in rounds starts there, and changes only functions' choices.
    std::optional<plan::Plan> kept_module;
  };

  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  virtual ~Evaluator() = default;

  // One after another, though with several jobs they compile side by side. Each new plan counts
  // once, whatever is asked about it. One whose whole cost is wanted may become the best.
  std::vector<Evaluation> Evaluate(std::span<const Request> requests);
  Evaluation Evaluate(const Request& request) { return std::move(Evaluate({&request, 1}).front()); }

  // Says which plans will probably be tried next, one by one, so that spare workers can compile
  // them: those that `draw` gives. It changes no result and costs no budget.
  void Foresee(const std::function<std::optional<plan::Plan>()>& draw);

  // Also true once a strategy has done nothing but repeat itself for a long time.
  bool Exhausted() const;

  // The plans left in the budget or, at the pace so far and with a margin, in the time.
  int Remaining() const;

  // Of the budget or the time, whichever is further along.
  double FractionDone() const;

  // Keeps this fraction of the budget and the time out of reach until it is set lower again.
  void HoldBack(double fraction);

  // Counts candidates that were tried elsewhere.
  void Charge(int candidates);

  // Gives up the rest of the budget, so that not even pruning follows.
  void Finish() { is_finished_ = true; }

  // Among equal costs the smaller plan wins, and then the earlier one.
  const plan::Plan& best() const { return leaders_.begin()->second; }
  double best_cost() const { return leaders_.begin()->first; }

  // The few cheapest plans, by cost.
  const std::map<double, plan::Plan>& leaders() const { return leaders_; }

  const env::Space& space() const { return space_; }
  double baseline_cost() const { return baseline_cost_; }
  int evaluations() const { return evaluations_; }
  const Options& options() const { return options_; }

  // The first failure of each kind and step, with its reproducer.
  const std::vector<service::Failure>& failures() const { return failures_; }

 protected:
  explicit Evaluator(Options options) : options_(std::move(options)) {}

  // A subclass's constructor ends with this. `cost_to_beat` is what the baseline's plan costs under
  // the contract.
  void Begin(env::Space space, double baseline_cost, double cost_to_beat);

  bool WouldBeBest(const Evaluation& evaluation) const;

 private:
  struct Known {
    std::string failure;
    std::optional<double> cost;
    std::optional<plan::Plan> shorter;
  };

  // May throw CompilerFailure in place of giving a failure.
  virtual Evaluation Price(const Request& request) = 0;

  // Equal for two plans that are sure to give the same result.
  virtual base::Digest KeyOf(const plan::Plan& plan);

  // With several jobs, starts on these in order, and drops any others that were to come.
  virtual void Prepare(std::span<const Request> /*requests*/) {}
  virtual void EndBatch() {}

  Evaluation Answer(const Request& request);
  Evaluation PriceOrFail(const Request& request);
  void PrepareNew(std::vector<Request> requests);
  void ShowProgress() const;

  Options options_;
  env::Space space_;
  base::Clock::time_point start_ = base::Clock::now();
  double held_back_ = 0;
  bool is_finished_ = false;

  std::unordered_map<base::Digest, Known, base::Digest::Hash> known_;
  int evaluations_ = 0;
  int repeats_ = 0;
  double baseline_cost_ = 0;
  std::map<double, plan::Plan> leaders_;
  std::vector<service::Failure> failures_;
};

}  // namespace passgym::search
