// Stands between a strategy and the evaluator, and remembers which steps did nothing where. A
// candidate that differs from an earlier one only by such steps then costs no budget. It knows
// nothing but the strategy's own trials.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "search/evaluator.h"

namespace passgym {

// Cheaper, or as cheap and shorter.
bool IsBetter(const Trial& trial, const Trial& other);

// For each step of the candidate, whether it did something. All false if it was rejected.
std::vector<bool> StepsThatActed(const Candidate& candidate, const Trial& trial);

class Logbook {
 public:
  // How many proposals Run keeps waiting. It bounds the gain from more jobs, but were it to follow
  // their number, so would the result.
  static constexpr size_t kInFlight = 6;

  explicit Logbook(Evaluator& evaluator);

  // As the evaluator's.
  const Trial& Try(const Candidate& candidate);
  void Foresee(std::vector<Candidate> candidates);
  void Foresee(const std::function<Candidate(Rng&)>& draw, Rng rng);

  // Also true once the strategy has proposed nothing new for a while.
  bool Exhausted() const;

  // Tries the `candidate` of what `propose()` returns and calls `learn(proposal, trial)`, until
  // that returns false or the search is exhausted. Proposals run a few ahead of their outcomes, so
  // that they compile side by side.
  template <typename Propose, typename Learn>
  void Run(Propose propose, Learn learn) {
    std::deque<decltype(propose())> waiting;
    for (; !Exhausted(); waiting.pop_front()) {
      while (waiting.size() < kInFlight) waiting.push_back(propose());
      std::vector<Candidate> candidates;
      candidates.reserve(waiting.size());
      for (const auto& proposal : waiting) candidates.push_back(proposal.candidate);
      Foresee(std::move(candidates));
      if (!learn(waiting.front(), Try(waiting.front().candidate))) return;
    }
  }

  // The baseline, or the best of a policy that has seeded the search.
  const Trial& start() const { return start_; }

 private:
  // A hash of steps that all did something, but for the last one perhaps.
  using Path = uint64_t;

  // An earlier candidate that is known to end the same way, or else this one.
  const Candidate& Equivalent(const Candidate& candidate) const;

  Evaluator& evaluator_;
  std::unordered_set<Path> idle_;  // Those whose last step did nothing.
  std::unordered_map<Path, Candidate> priced_;
  int repeats_ = 0;
  Trial start_;
};

}  // namespace passgym
