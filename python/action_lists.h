// Candidates as lists of action indices, which a strategy in Python may give in place of plans.
#pragma once

#include <cstdint>
#include <vector>

#include "search/program_evaluator.h"

namespace passgym::python {

class ActionLists {
 public:
  // Has the evaluator's actions that do something on its program, the baseline, and fast math if
  // that is allowed.
  explicit ActionLists(const search::ProgramEvaluator& evaluator);

  // Throws InputError.
  plan::Plan PlanOf(const std::vector<int64_t>& indices) const;

  // A step that is no action yet becomes one.
  std::vector<int> IndicesOf(const plan::Plan& plan);

  const std::vector<plan::Action>& actions() const { return actions_; }

 private:
  env::Problem& problem_;
  std::vector<plan::Action> actions_;
};

}  // namespace passgym::python
