// Searches one program for plans.
#pragma once

#include <vector>

#include "training/rank/training_program.h"

namespace passgym::training {

struct Winner {
  plan::Plan plan;
  double merit = 0;  // Its gain times its example's weight.
};

// Runs the search of `tune`, and gives each example its part of the best plan.
std::vector<Winner> MinePlans(TrainingProgram& program, int budget, base::Rng& rng);

}  // namespace passgym::training
