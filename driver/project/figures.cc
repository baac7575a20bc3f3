#include "driver/project/figures.h"

namespace passgym {

Figure TotalOf(std::span<const Figure> figures, const Objective& objective) {
  Figure total;
  std::vector<Pair> pairs;
  for (const Figure& figure : figures) {
    total.baseline += figure.baseline;
    total.cost += figure.cost;
    if (figure.baseline > 0 && figure.cost > 0) pairs.push_back({figure.baseline, figure.cost});
  }
  if (objective.goal == Goal::kSize || pairs.empty()) return total;
  const Pair mean = GeometricMeanOf(pairs);
  return {.baseline = mean.baseline, .cost = mean.candidate};
}

double RatioOf(std::span<const Figure> figures, const Objective& objective) {
  const Figure total = TotalOf(figures, objective);
  return total.baseline > 0 ? total.cost / total.baseline : 1;
}

}  // namespace passgym
