#include "driver/settings.h"

#include <array>

#include "base/text.h"
#include "plan/baseline_stages.h"
#include "plan/pipeline.h"

namespace passgym::driver {
namespace {

struct NamedGoal {
  std::string_view name;
  plan::Goal goal;
};

constexpr std::array<NamedGoal, 2> kGoals = {
    {{"size", plan::Goal::kSize}, {"runtime", plan::Goal::kSpeed}}};

}  // namespace

void CompileSettings::Override(const CompileSettings& higher) {
  if (higher.goal) goal = higher.goal;
  if (goal == plan::Goal::kSpeed) predictor.reset();
  if (higher.passes || higher.plan || higher.suggests || higher.predictor) {
    passes = higher.passes;
    is_verbatim = higher.is_verbatim;
    plan = higher.plan;
    tuned_on = higher.tuned_on;
    suggests = higher.suggests;
    predictor = higher.predictor;
  }
  if (higher.fast_math) fast_math = higher.fast_math;
  base::Append(llvm_options, higher.llvm_options);
  base::Append(flags, higher.flags);
}

plan::Plan CompileSettings::GivenPlan() const {
  if (plan) return plan->plan;
  return !passes || base::Lowercase(base::Trim(*passes)) == plan::kBaselineAction
             ? plan::Plan::Baseline()
             : plan::Plan{plan::SplitSteps(*passes)};
}

bool CompileSettings::NeedsPipeline() const {
  return suggests || GivenPlan() != plan::Plan::Baseline() || !fast_math.value_or("").empty();
}

plan::Goal GoalNamed(std::string_view objective) {
  return base::FindByName(kGoals, base::Trim(objective), "objective").goal;
}

std::string_view NameOf(plan::Goal goal) {
  return std::ranges::find(kGoals, goal, &NamedGoal::goal)->name;
}

std::string LlvmOption(std::string_view text) {
  text = base::Trim(text);
  const size_t name = text.find_first_not_of('-');
  if (name == text.npos) throw base::InputError("an LLVM option has no name");
  return "-" + std::string(text.substr(name));
}

}  // namespace passgym::driver
