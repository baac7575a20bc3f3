// Episodes of a policy that picks one action after another.
#pragma once

#include <span>
#include <vector>

#include "base/rng.h"
#include "env/observation.h"
#include "env/problem.h"
#include "models/policy.h"

namespace passgym::search {

// Counts become floats.
std::vector<float> InputOf(const env::Observation& observation);

// The softmax of the scores, with 0 where an action is not allowed.
std::vector<double> Chances(std::span<const float> scores, const std::vector<bool>& allowed);

// The likeliest, or a draw if there is an `rng`.
int Choose(std::span<const double> chances, base::Rng* rng);

// Plays up to the horizon, or up to a step that fails, and generates no code. Steps that did
// nothing are left out of the plan.
plan::Plan Rollout(const models::Stepping& policy, env::Problem& problem, base::Rng* rng = nullptr);

}  // namespace passgym::search
