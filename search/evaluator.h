// Prices candidates for a strategy. It alone counts the budget and keeps the best so far.
#pragma once

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/rng.h"
#include "env/problem.h"
#include "search/workshop.h"

namespace passgym {

// Indices of actions.
using Candidate = std::vector<int>;

inline constexpr double kRejected = std::numeric_limits<double>::infinity();

// In bytes. Linux takes no longer argument than 128 KiB, and `opt` gets the pipeline as one.
inline constexpr size_t kLongestPipeline = 120'000;

// What the guards leave of that for the passes between them.
size_t RoomForPasses(Problem& problem);

struct SearchProgress {
  int evaluations = 0;
  double best = 0;
  double baseline = 0;
  double fraction_done = 0;  // Of the budget or the time, whichever is further along.
};

// What became of a candidate.
struct Trial {
  double cost = kRejected;
  Candidate effective;  // Less the steps that did nothing, so it ends in the same state.
  Digest state;         // Equal for two candidates that end in the same IR, under the same options.
};

struct Appraisal {
  bool failed = true;       // Or would have gone past the budget.
  double cost = kRejected;  // If it was wanted.
  FunctionCosts functions;  // If they were wanted, and the objective can tell.
};

class Evaluator {
 public:
  struct Options {
    int budget = 0;  // Distinct candidates, cached or not. The baseline is free.
    std::optional<Seconds> time;
    int jobs = 1;  // Workers for the candidates that are foreseen.
    std::function<void(const SearchProgress&)> on_progress;
    // For each candidate that the budget counts. One that was priced by function has no cost.
    std::function<void(const Pipeline&, std::optional<double> cost)> on_trial;
    // Not only one that would be the best, so that no cost depends on the order of candidates.
    bool checks_every_candidate = false;
  };

  // Adds the baseline to `actions` if they lack it, and fast math if it is allowed. Leaves out
  // those that have nothing to do on this program. Prices the baseline, or throws CompilerFailure.
  Evaluator(Problem& problem, std::vector<Action> actions, Options options);

  // The cost, or kRejected if the candidate fails, breaks the contract or would go past the budget.
  // A candidate is run and compared before it becomes the best.
  double Evaluate(const Candidate& candidate) { return Try(candidate).cost; }
  const Trial& Try(const Candidate& candidate);

  // The same as one after another, but with several jobs they compile side by side.
  std::vector<Trial> TryAll(std::span<const Candidate> candidates);

  // For pipelines that the actions cannot spell. Each counts as a candidate, whatever is asked
  // about it. One whose whole cost is asked for may become the best, and its steps then become
  // actions.
  std::vector<Appraisal> Appraise(std::span<const Query> asked);
  Appraisal Appraise(const Query& query) { return Appraise({&query, 1}).front(); }

  // Says which candidates will probably be tried next, in order, so that spare workers can compile
  // them. It changes no result and costs no budget.
  void Foresee(std::span<const Candidate> candidates);
  // Those that `draw` will give, if nothing that it looks at changes.
  void Foresee(const std::function<Candidate(Rng&)>& draw, Rng rng);

  // Also true once a strategy has done nothing but repeat itself for a long time.
  bool Exhausted() const;

  // The candidates left in the budget or, at the pace so far and with a margin, in the time.
  int Remaining() const;

  // Of the budget or the time, whichever is further along.
  double FractionDone() const;

  // Keeps this fraction of the budget and the time out of reach until it is set lower again.
  void HoldBack(double fraction);

  // Gives up the rest of the budget, so that not even pruning follows.
  void Finish() { is_finished_ = true; }

  // The best candidate less the steps that did nothing, so it ends in the same state. Among equal
  // costs the one with fewer steps wins, and then the earlier one.
  const Candidate& best() const { return best_; }
  double best_cost() const { return best_cost_; }

  // By cost: each candidate that has been the best and, in a timed search, the others too.
  const std::map<double, Candidate>& leaders() const { return by_cost_; }

  // The action of this name.
  std::optional<int> Find(std::string_view name) const;

  // The name of the action that takes this step, or else the step itself.
  const std::string& NameOf(const std::string& step) const;

  Problem& problem() const { return problem_; }
  const Objective& objective() const { return problem_.objective(); }
  const Unit& unit() const { return *problem_.unit(); }
  const Candidate& baseline() const { return baseline_; }
  double baseline_cost() const { return baseline_cost_; }
  const std::vector<Action>& actions() const { return actions_; }
  int action_count() const { return static_cast<int>(actions_.size()); }
  // Those that come first, and were not adopted from an appraised pipeline.
  int given_action_count() const { return given_action_count_; }
  int evaluations() const { return evaluations_; }

  // The first failure of each kind and step, with its reproducer.
  const std::vector<Failure>& failures() const { return failures_; }

  Pipeline PipelineOf(const Candidate& candidate) const;
  Session SessionAfter(const Candidate& candidate) const;

 private:
  Appraisal AppraiseNew(const Query& query);
  void Count(const Pipeline& pipeline, std::optional<double> cost);
  void Note(const Failure& failure);
  // `spell` gives the session's last `count` steps as actions, and is called only if they are kept.
  double Price(Session& session, size_t count, const std::function<int(size_t step)>& spell);
  int ActionFor(const std::string& step);

  Problem& problem_;
  std::vector<Action> actions_;
  std::vector<std::string> steps_;
  int given_action_count_ = 0;
  Options options_;
  Clock::time_point start_ = Clock::now();
  double held_back_ = 0;
  bool is_finished_ = false;
  Workshop workshop_;

  std::map<Candidate, Trial> trials_;
  std::unordered_map<Digest, bool, Digest::Hash> has_failed_;  // Of the appraised pipelines.
  int evaluations_ = 0;
  int repeats_ = 0;
  Candidate baseline_;
  double baseline_cost_ = 0;
  Candidate best_;
  double best_cost_ = kRejected;
  std::map<double, Candidate> by_cost_;  // The shortest effective candidate of each cost.
  std::vector<Failure> failures_;
};

}  // namespace passgym
