// Trains a predictor by policy iteration: search from the predictor's plan, fit it to all that the
// searches have logged, and repeat. This is DAgger (Ross et al., 2011) with measured gains.
#pragma once

#include <vector>

#include "training/training.h"

namespace passgym::training {

std::vector<Score> TrainPredictor(Training& training);

}  // namespace passgym::training
