// Searches one program for recipes.
#pragma once

#include <vector>

#include "training/rank/training_program.h"

namespace passgym {

struct Winner {
  Recipe recipe;
  double merit = 0;  // Its gain times its example's weight.
};

// The best recipe for each example. For speed that is the default strategy's, and for size a hill
// climber's for each example at once.
std::vector<Winner> MineRecipes(TrainingProgram& program, int budget, Rng& rng);

}  // namespace passgym
