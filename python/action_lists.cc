#include "python/action_lists.h"

#include <format>

namespace passgym::python {

ActionLists::ActionLists(const search::ProgramEvaluator& evaluator)
    : problem_(evaluator.problem()), actions_(evaluator.actions()) {
  for (const std::string_view name : {plan::kBaselineAction, plan::kFastMathAction}) {
    if (std::ranges::count(actions_, name, &plan::Action::passes) == 0)
      actions_.push_back({std::string(name), std::string(name)});
  }
  std::erase_if(actions_, [&](const plan::Action& action) {
    return problem_.StepFor(action) == plan::Pipeline().Text();
  });
}

plan::Plan ActionLists::PlanOf(const std::vector<int64_t>& indices) const {
  plan::Plan plan;
  for (const int64_t index : indices) {
    if (index < 0 || index >= std::ssize(actions_)) {
      throw base::InputError(
          std::format("action {} is out of range; this search has actions 0 to {}", index,
                      actions_.size() - 1));
    }
    plan.opening.push_back(plan::NameForAction(actions_[index]));
  }
  return plan;
}

std::vector<int> ActionLists::IndicesOf(const plan::Plan& plan) {
  const plan::Lowered lowered = problem_.Lower(plan);
  std::vector<int> indices;
  for (size_t i = 0; const std::string& step : lowered.pipeline.steps) {
    const std::string& name = lowered.origins[i++].name;
    const auto known = std::ranges::find_if(actions_, [&](const plan::Action& action) {
      return action.passes == step || plan::NameForAction(action) == name;
    });
    indices.push_back(static_cast<int>(known - actions_.begin()));
    if (known == actions_.end()) actions_.push_back({name, step});
  }
  return indices;
}

}  // namespace passgym::python
