// Prices candidates for a strategy. It alone counts the budget and keeps the best so far.
#pragma once

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "env/problem.h"
#include "search/compile_pace.h"

namespace passgym {

// Indices of actions.
using Candidate = std::vector<int>;

inline constexpr double kRejected = std::numeric_limits<double>::infinity();

struct SearchProgress {
  int evaluations = 0;
  double best = 0;
  double baseline = 0;
  double fraction_done = 0;  // Of the budget or the time, whichever is further along.
};

class Evaluator {
 public:
  struct Options {
    int budget = 0;  // Distinct candidates, cached or not. The baseline is free.
    std::optional<Seconds> time;
    std::function<void(const SearchProgress&)> on_progress;
  };

  // Adds the baseline to `actions` if they lack it, and fast math if it is allowed. Leaves out
  // those that have nothing to do on this program. Prices the baseline, or throws CompilerFailure.
  Evaluator(Problem& problem, std::vector<Action> actions, Options options);

  // The cost, or kRejected if the candidate fails or would go past the budget. A candidate is run
  // and compared before it becomes the best.
  double Evaluate(const Candidate& candidate);

  // Also true once a strategy has done nothing but repeat itself for a long time.
  bool Exhausted() const;

  // Keeps this fraction of the budget and the time out of reach until it is set lower again.
  void HoldBack(double fraction);

  // The best candidate less the steps that did nothing, so it ends in the same state. Among equal
  // costs the one with fewer steps wins, and then the earlier one.
  const Candidate& best() const { return best_; }
  double best_cost() const { return best_cost_; }

  // The best candidate and the next best that have other costs, in order.
  std::vector<Candidate> Leaders(size_t count) const;

  // The action of this name.
  std::optional<int> Find(std::string_view name) const;

  const Candidate& baseline() const { return baseline_; }
  double baseline_cost() const { return baseline_cost_; }
  const std::vector<Action>& actions() const { return actions_; }
  int action_count() const { return static_cast<int>(actions_.size()); }
  int evaluations() const { return evaluations_; }

  // The first failure of each kind and step, with its reproducer.
  const std::vector<Failure>& failures() const { return failures_; }

  Pipeline PipelineOf(const Candidate& candidate) const;
  Session SessionAfter(const Candidate& candidate) const;

 private:
  // Takes the steps, and returns those that did something.
  Candidate Walk(const Candidate& candidate, Session& session) const;
  // Generates code too. Returns nothing if all that takes too long.
  std::optional<Candidate> WalkAtPace(const Candidate& candidate, Session& session);
  double Price(const Candidate& candidate);
  bool LinksLikeBaseline(Session& session);
  double FractionDone() const;

  Problem& problem_;
  std::vector<Action> actions_;
  std::vector<std::string> steps_;
  Options options_;
  Clock::time_point start_ = Clock::now();
  double held_back_ = 0;
  std::optional<CompilePace> pace_;

  std::map<Candidate, double> costs_;
  int evaluations_ = 0;
  int repeats_ = 0;
  Candidate baseline_;
  double baseline_cost_ = 0;
  std::optional<std::vector<std::string>> baseline_imports_;
  Candidate best_;
  double best_cost_ = kRejected;
  std::map<double, Candidate>
      by_cost_;  // The shortest of each cost, less the steps that did nothing.
  std::vector<Failure> failures_;
};

}  // namespace passgym
