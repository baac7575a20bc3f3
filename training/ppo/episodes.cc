#include "training/ppo/episodes.h"

#include <algorithm>
#include <cmath>

#include "models/attempts.h"
#include "search/rollout.h"

namespace passgym {
namespace {

// What a failure gets. Unoptimised code is at about -1.
constexpr double kLowestGain = -2;

double LogRatio(double reference, double cost) { return GainOf(reference, cost, kLowestGain); }

double BaselineInstructions(Environment& environment) try {
  return static_cast<double>(
      BaselineSession(environment.service(), environment.session().unit()).state().instructions);
} catch (const CompilerFailure&) {
  return 0;
}

}  // namespace

EnvironmentOptions RulesFor(const Training& training) {
  const JobOptions& job = training.options.job;
  return {.objective = job.objective,
          .actions = training.options.actions,
          .horizon = training.effort.horizon,
          .reward = "final",
          .service = job.service,
          .liberties = job.liberties};
}

std::vector<Episode> Play(VectorEnvironment& environments, std::span<const Program> programs,
                          const Scorer& actor, Rng* rng) {
  std::vector<ResetOrder> orders;
  // An environment whose episode fails early draws another program, which nobody looks at.
  for (const Program& program : programs) orders.push_back({.seed = 0, .program = program});
  VectorBatch batch = environments.Reset(orders);
  std::vector<double> baselines;
  baselines.reserve(programs.size());
  for (size_t i = 0; i < programs.size(); ++i)
    baselines.push_back(BaselineInstructions(environments[i]));

  std::vector<Episode> episodes(programs.size());
  std::vector<bool> is_over(programs.size());
  while (std::ranges::count(is_over, false) > 0) {
    std::vector<int64_t> actions(programs.size());
    for (size_t i = 0; i < programs.size(); ++i) {
      if (is_over[i]) continue;
      const std::span row = std::span(std::get<std::vector<float>>(batch.observations))
                                .subspan(i * actor.inputs(), actor.inputs());
      const auto instructions = static_cast<double>(environments[i].session().state().instructions);
      Episode::Step step{{row.begin(), row.end()},
                         environments[i].ActionMasks(),
                         static_cast<float>(LogRatio(baselines[i], instructions))};
      const std::vector<double> chances = Chances(actor.Scores(row), step.allowed);
      actions[i] = step.action = Choose(chances, rng);
      step.chance = static_cast<float>(chances[step.action]);
      episodes[i].steps.push_back(std::move(step));
    }
    batch = environments.Step(actions);
    for (size_t i = 0; i < programs.size(); ++i) {
      if (is_over[i] || (batch.terminated[i] == 0 && batch.truncated[i] == 0)) continue;
      is_over[i] = true;
      episodes[i].gain = batch.terminated[i] != 0 ? kLowestGain
                                                  : LogRatio(environments[i].BaselineCost(),
                                                             *batch.outcomes[i].step->cost);
    }
  }
  return episodes;
}

}  // namespace passgym
