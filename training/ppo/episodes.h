// Whole episodes of an actor, side by side in a vector environment.
#pragma once

#include <span>
#include <vector>

#include "env/vector_environment.h"
#include "training/training.h"

namespace passgym::training {

struct Episode {
  struct Step {
    std::vector<float> observation;
    std::vector<bool> allowed;
    // For the critic alone: the logarithm of the baseline's instructions over the state's.
    float standing = 0;
    int action = 0;
    float chance = 1;
  };

  std::vector<Step> steps;
  double gain = 0;  // The logarithm of the baseline's cost over the last state's.
};

// Paid at the horizon, so that no other state's cost is measured.
env::EnvironmentOptions RulesFor(const Training& training);

// An episode on each of `programs`, which has one for each environment. The actor takes its best
// action, or draws one if `rng` is given.
std::vector<Episode> Play(env::VectorEnvironment& environments,
                          std::span<const service::Program> programs, const models::Scorer& actor,
                          base::Rng* rng);

}  // namespace passgym::training
