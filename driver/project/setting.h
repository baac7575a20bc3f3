// What a member of a project is to be compiled with.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "driver/stored_plan.h"
#include "plan/baseline_stages.h"

namespace passgym::driver {

struct Setting {
  // With what the plan takes from one program. Fast math, a profile or specialisation is dropped
  // where `definitions` has no step for it. `fast_math` is as in Liberties.
  static Setting Of(plan::Plan plan, const plan::Definitions& definitions,
                    const std::string& fast_math);

  bool HasBaselinePlan() const { return plan == plan::Plan::Baseline(); }
  bool IsBaseline() const { return HasBaselinePlan() && flags.empty(); }
  bool IsSameAs(const Setting& other) const;

  // Equal for two that are the same.
  std::string Key() const;

  // The plan with the passes of `steps` and of fast math in place of their names.
  plan::Plan SelfContainedPlan() const;

  plan::Plan plan = plan::Plan::Baseline();
  RecordedSteps steps;
  std::string fast_math;           // Empty unless the plan has it.
  std::vector<std::string> flags;  // For clang.
  std::string comment;
  bool is_verbatim = false;  // Whether the opening is an entry's `opt_passes`.
};

}  // namespace passgym::driver
