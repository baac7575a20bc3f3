// Traces of a greedy search, for an actor to imitate before it explores.
#pragma once

#include <vector>

#include "training/ppo/episodes.h"

namespace passgym::training {

// On the first training programs: each step takes the action that lowers the cost most, until none
// does. The steps have no standing and no chance.
std::vector<Episode::Step> SearchTraces(Training& training);

}  // namespace passgym::training
