#include "search/edits.h"

#include <algorithm>
#include <utility>

#include "env/baseline_stages.h"

namespace passgym {
namespace {

constexpr double kInsertionChance = 0.8;
constexpr int kStepsPerRemoval = 8;
constexpr int kDrawsToKeepBaseline = 4;

void EditOnce(Candidate& candidate, int action_count, Rng& rng) {
  const int action = rng.Between(0, action_count - 1);
  const int size = static_cast<int>(candidate.size());
  if (size == 0 || rng.Chance(kInsertionChance)) {
    candidate.insert(candidate.begin() + rng.Between(0, size), action);
  } else if (const auto place = candidate.begin() + rng.Between(0, size - 1); rng.Chance(0.5)) {
    candidate.erase(place);
  } else {
    *place = action;
  }
}

}  // namespace

Candidate Edited(Candidate candidate, int action_count, Rng& rng, int most_edits) {
  for (int edits = rng.Between(1, most_edits); edits > 0; --edits) {
    EditOnce(candidate, action_count, rng);
  }
  return candidate;
}

bool IsFromBaseline(int action, const Evaluator& evaluator) {
  return FindBaselineStage(evaluator.actions()[action].passes) != nullptr;
}

Candidate Restaged(Candidate candidate, const Evaluator& evaluator, Rng& rng) {
  Candidate stages;
  for (const char* name :
       {"baseline-early", "baseline-inline", "baseline-simplify", "baseline-late"}) {
    if (const std::optional<int> action = evaluator.Find(name)) stages.push_back(*action);
  }
  std::vector<Candidate::iterator> places;
  for (auto step = candidate.begin(); step != candidate.end(); ++step) {
    if (IsFromBaseline(*step, evaluator)) places.push_back(step);
  }
  if (stages.empty() || places.empty()) return candidate;
  auto place = candidate.erase(rng.Pick(places));
  for (const int stage : stages) {
    if (rng.Chance(0.5)) place = candidate.insert(place, stage) + 1;
  }
  return candidate;
}

Candidate Mutated(const Candidate& candidate, const Evaluator& evaluator, Rng& rng,
                  int most_edits) {
  const auto has_baseline = [&](const Candidate& steps) {
    return std::ranges::any_of(steps, [&](int step) { return IsFromBaseline(step, evaluator); });
  };
  for (int draws = 1;; ++draws) {
    Candidate child =
        rng.Chance(kRestagingChance) ? Restaged(candidate, evaluator, rng) : candidate;
    const int size = static_cast<int>(child.size());
    for (int removals = rng.Between(0, size / kStepsPerRemoval); removals > 0; --removals) {
      child.erase(child.begin() + rng.Between(0, static_cast<int>(child.size()) - 1));
    }
    child = Edited(std::move(child), evaluator.action_count(), rng, most_edits);
    if (has_baseline(child) || !has_baseline(candidate) || draws == kDrawsToKeepBaseline) {
      return child;
    }
  }
}

}  // namespace passgym
