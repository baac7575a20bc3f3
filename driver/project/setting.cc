#include "driver/project/setting.h"

#include <tuple>

#include "base/digest.h"
#include "base/text.h"
#include "plan/own_steps.h"

namespace passgym::driver {
namespace {

constexpr std::string_view kOwnSteps[] = {plan::kFastMathAction, plan::kProfileAction,
                                          plan::kSpecializeAction};

// With no passes, the step is dropped.
void Replace(std::string_view name, const std::string& passes, plan::Plan& plan) {
  std::ranges::replace(plan.opening, std::string(name), passes);
  std::erase(plan.opening, "");
  plan::Choices module;
  for (const plan::Choice& choice : plan.module()) {
    if (choice.name != name) {
      module.push_back(choice);
    } else if (!passes.empty()) {
      module.push_back({passes, choice.Effects().front().slot});
    }
  }
  plan.choices.erase(plan::Site());
  if (!module.empty()) plan.choices[{}] = std::move(module);
}

}  // namespace

Setting Setting::Of(plan::Plan plan, const plan::Definitions& definitions,
                    const std::string& fast_math) {
  Setting setting{std::move(plan)};
  for (const std::string_view name : kOwnSteps) {
    if (!HasStep(setting.plan, name)) continue;
    const std::string passes =
        name == plan::kFastMathAction ? plan::FastMathStep(fast_math) : definitions(name);
    if (passes.empty()) {
      Replace(name, "", setting.plan);
    } else if (name == plan::kFastMathAction) {
      setting.fast_math = fast_math;
    } else {
      setting.steps.emplace(name, passes);
    }
  }
  return setting;
}

bool Setting::IsSameAs(const Setting& other) const {
  return std::tie(plan, steps, fast_math, flags) ==
         std::tie(other.plan, other.steps, other.fast_math, other.flags);
}

std::string Setting::Key() const {
  const plan::Plan whole = SelfContainedPlan();
  base::Digest digest =
      base::Digest::Of(base::ShellCommand(flags)).Then(base::Join(whole.opening, " "));
  for (const auto& [site, choices] : whole.choices)
    digest = digest.Then(site.Name()).Then(plan::ChoicesText(choices));
  return digest.Hex();
}

plan::Plan Setting::SelfContainedPlan() const {
  RecordedSteps all = steps;
  all.emplace(plan::kFastMathAction, plan::FastMathStep(fast_math));
  plan::Plan whole = plan;
  for (const std::string_view name : kOwnSteps) Replace(name, all[std::string(name)], whole);
  return whole;
}

}  // namespace passgym::driver
