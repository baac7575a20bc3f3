#include "search/policy/rollout.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "env/environment.h"

namespace passgym {

std::vector<float> InputOf(const Observation& observation) {
  if (const auto* counts = std::get_if<std::vector<int64_t>>(&observation))
    return {counts->begin(), counts->end()};
  return std::get<std::vector<float>>(observation);
}

std::vector<double> Chances(std::span<const float> scores, const std::vector<bool>& allowed) {
  float most = std::numeric_limits<float>::lowest();
  for (size_t i = 0; i < scores.size(); ++i) {
    if (allowed[i]) most = std::max(most, scores[i]);
  }
  std::vector<double> chances(scores.size());
  double total = 0;
  for (size_t i = 0; i < scores.size(); ++i) {
    if (allowed[i]) total += chances[i] = std::exp(scores[i] - most);
  }
  for (double& chance : chances) chance /= total;
  return chances;
}

int Choose(std::span<const double> chances, Rng* dice) {
  if (dice != nullptr) return static_cast<int>(dice->Weighted(chances));
  return static_cast<int>(std::ranges::max_element(chances) - chances.begin());
}

Pipeline Rollout(const Stepping& policy, Problem& problem, Rng* dice) {
  const ObservationSpec spec(policy.observation);
  const size_t guards = problem.Start().history().size();
  Session session = StartingSession(problem, policy.starts_at_baseline);
  const int action_count = static_cast<int>(policy.actions.size());
  try {
    for (std::vector<int> taken; std::ssize(taken) < policy.horizon;) {
      const std::vector<double> chances =
          Chances(policy.scorer->Scores(
                      InputOf(spec.Observe({session, taken, action_count, policy.horizon}))),
                  MasksAfter(session, taken, action_count));
      const int action = Choose(chances, dice);
      session.Apply(std::array{problem.StepFor(policy.actions[action])}, spec.views());
      taken.push_back(action);
    }
  } catch (const CompilerFailure&) {  // NOLINT(bugprone-empty-catch): the steps so far stand.
  }
  const Pipeline whole = session.pipeline();
  Pipeline effective;
  for (const size_t step : session.EffectiveSteps(whole.steps.size() - guards))
    effective.steps.push_back(whole.steps[guards + step]);
  return effective;
}

}  // namespace passgym
