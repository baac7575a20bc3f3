#include "search/logbook.h"

#include <utility>

namespace passgym {
namespace {

constexpr int kMaxRepeatedMoves = 300;

uint64_t Extended(uint64_t path, int action) { return Rng(path + action).Next(); }

}  // namespace

bool IsBetter(const Trial& trial, const Trial& other) {
  return std::pair(trial.cost, trial.effective.size()) <
         std::pair(other.cost, other.effective.size());
}

// The earliest match is the right one: a step that did nothing does nothing again in that state.
std::vector<bool> StepsThatActed(const Candidate& candidate, const Trial& trial) {
  std::vector<bool> acted;
  auto next = trial.effective.begin();
  for (const int action : candidate) {
    acted.push_back(next != trial.effective.end() && *next == action);
    if (acted.back()) ++next;
  }
  return acted;
}

Logbook::Logbook(Evaluator& evaluator) : evaluator_(evaluator) {
  start_ = Try(Candidate(evaluator.best()));
}

const Trial& Logbook::Try(const Candidate& candidate) {
  const int before = evaluator_.evaluations();
  const Candidate& tried = Equivalent(candidate);
  const Trial& trial = evaluator_.Try(tried);
  repeats_ = evaluator_.evaluations() == before ? repeats_ + 1 : 0;
  if (trial.cost == kRejected) return trial;

  const std::vector<bool> acted = StepsThatActed(tried, trial);
  Path path = 0;
  for (size_t i = 0; i < tried.size(); ++i) {
    if (acted[i]) {
      path = Extended(path, tried[i]);
    } else {
      idle_.insert(Extended(path, tried[i]));
    }
  }
  priced_.try_emplace(path, tried);
  return trial;
}

void Logbook::Foresee(std::vector<Candidate> candidates) {
  for (Candidate& candidate : candidates) candidate = Equivalent(candidate);
  evaluator_.Foresee(candidates);
}

void Logbook::Foresee(const std::function<Candidate(Rng&)>& draw, Rng rng) {
  evaluator_.Foresee([&](Rng& dice) -> Candidate { return Equivalent(draw(dice)); }, rng);
}

bool Logbook::Exhausted() const { return evaluator_.Exhausted() || repeats_ >= kMaxRepeatedMoves; }

// An LLVM option also holds for the steps ahead of it, and may wake one. Missing that loses a
// candidate, and no more: the trial that stands in for it is a real one.
const Candidate& Logbook::Equivalent(const Candidate& candidate) const {
  Path path = 0;
  for (const int action : candidate) {
    if (const Path next = Extended(path, action); !idle_.contains(next)) path = next;
  }
  const auto earlier = priced_.find(path);
  return earlier != priced_.end() ? earlier->second : candidate;
}

}  // namespace passgym
