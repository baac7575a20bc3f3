// Learns to rank a portfolio: searches some programs, keeps the winners that best complement each
// other on others, prices those on all, and fits a network to the prices. For size this is done
// twice, for functions and then for modules.
//
// The work folder also gets two rivals with the same portfolio: fixed.policy and nearest.policy.
#pragma once

#include <vector>

#include "training/training.h"

namespace passgym::training {

std::vector<Score> TrainRanking(Training& training);

}  // namespace passgym::training
