// Generalised advantage estimation, for episodes that are paid once, at their end.
#pragma once

#include <span>
#include <vector>

namespace passgym::training {

// `values` are the critic's, of the state before each step. There is no discount.
std::vector<float> Advantages(std::span<const float> values, double reward, double lambda);

}  // namespace passgym::training
