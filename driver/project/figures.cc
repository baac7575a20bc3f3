#include "driver/project/figures.h"

namespace passgym::driver {

Figure TotalOf(std::span<const Figure> figures, const env::Objective& objective) {
  Figure total;
  std::vector<service::Pair> pairs;
  for (const Figure& figure : figures) {
    total.baseline += figure.baseline;
    total.cost += figure.cost;
    if (figure.baseline > 0 && figure.cost > 0) pairs.push_back({figure.baseline, figure.cost});
  }
  if (objective.goal == plan::Goal::kSize || pairs.empty()) return total;
  const service::Pair mean = service::GeometricMeanOf(pairs);
  return {.baseline = mean.baseline, .cost = mean.candidate};
}

double RatioOf(std::span<const Figure> figures, const env::Objective& objective) {
  const Figure total = TotalOf(figures, objective);
  return total.baseline > 0 ? total.cost / total.baseline : 1;
}

}  // namespace passgym::driver
