#include "training/ppo/advantages.h"

namespace passgym::training {

std::vector<float> Advantages(std::span<const float> values, double reward, double lambda) {
  std::vector<float> advantages(values.size());
  double next_value = reward;
  double advantage = 0;
  for (size_t step = values.size(); step-- > 0;) {
    advantage = next_value - values[step] + lambda * advantage;
    advantages[step] = static_cast<float>(advantage);
    next_value = values[step];
  }
  return advantages;
}

}  // namespace passgym::training
