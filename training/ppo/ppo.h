// Proximal policy optimisation of an actor that picks one action after another. Each round plays
// whole episodes, several on each program, and is paid the logarithm of the baseline's cost over
// the last state's. Masked actions are never drawn.
#pragma once

#include <vector>

#include "training/training.h"

namespace passgym::training {

std::vector<Score> TrainByPpo(Training& training);

}  // namespace passgym::training
