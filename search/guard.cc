#include "search/guard.h"

namespace passgym {

Guard::Guard(const Problem& problem) : unit_(*problem.unit()) {
  if (problem.objective().goal != Goal::kSize) return;
  Session session(problem.service(), problem.unit());
  session.Apply(std::string(kGuardStep));
  is_needed_ = session.history().back().changed;
}

Pipeline Guard::Around(Pipeline pipeline) const {
  if (is_needed_ && pipeline.steps != std::vector{unit_.baseline}) {
    pipeline.steps.emplace(pipeline.steps.begin(), kGuardStep);
  }
  return pipeline;
}

}  // namespace passgym
