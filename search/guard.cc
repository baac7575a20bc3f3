#include "search/guard.h"

namespace passgym {
namespace {

constexpr const char* kStep = "passgym-inline-required";

}  // namespace

Guard::Guard(const Problem& problem) : unit_(*problem.unit()) {
  if (problem.objective().goal != Goal::kSize) return;
  Session session(problem.service(), problem.unit());
  session.Apply(kStep);
  is_needed_ = session.history().back().changed;
}

Pipeline Guard::Around(Pipeline pipeline) const {
  if (is_needed_ && pipeline.steps != std::vector{unit_.baseline}) {
    pipeline.steps.insert(pipeline.steps.begin(), kStep);
  }
  return pipeline;
}

}  // namespace passgym
