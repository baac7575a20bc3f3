#include "search/policies.h"

#include <array>
#include <format>

#include "base/text.h"
#include "search/policy_file.h"
#include "service/client/installation.h"

namespace passgym::search {
namespace {

struct Pretrained {
  std::string_view name;
  std::optional<plan::Goal> is_default_for;
};

constexpr auto kPretrained = std::to_array<Pretrained>({
    {"size", plan::Goal::kSize},
    {"runtime", plan::Goal::kSpeed},
    {"instcount-ppo"},
    {"instcount-ppo-passes"},
});

std::shared_ptr<const models::Policy> Load(const Pretrained& pretrained) {
  models::Policy policy =
      ReadPolicy(service::InstalledFile(std::format("share/passgym/{}.policy", pretrained.name)));
  policy.name = pretrained.name;
  return std::make_shared<models::Policy>(std::move(policy));
}

bool IsPretrained(const std::string& name) {
  return std::ranges::count(kPretrained, base::Lowercase(name), &Pretrained::name) > 0;
}

}  // namespace

std::shared_ptr<const models::Policy> FindPolicy(const std::string& name) {
  if (IsPretrained(name)) return Load(base::FindByName(kPretrained, name, "policy"));
  if (IsPolicyName(name)) return std::make_shared<models::Policy>(ReadPolicy(name));
  throw base::InputError(std::format("'{}' is not a file or a pretrained policy ({})", name,
                                     base::Join(base::Names(kPretrained), ", ")));
}

bool IsPolicyName(const std::string& name) {
  return IsPretrained(name) || std::filesystem::is_regular_file(name);
}

std::shared_ptr<const models::Policy> DefaultPolicy(const std::string& objective) {
  return Load(*std::ranges::find(kPretrained, env::FindObjective(objective).goal,
                                 &Pretrained::is_default_for));
}

std::shared_ptr<const models::Policy> ChoosePolicy(const std::optional<std::string>& name,
                                                   std::string& objective) {
  auto policy = name ? FindPolicy(*name)
                     : DefaultPolicy(objective.empty() ? JobOptions().objective : objective);
  if (objective.empty()) objective = policy->objective;
  return policy;
}

std::shared_ptr<const models::Policy> SeedingPolicy(const std::optional<std::string>& name,
                                                    const TuneOptions& options) {
  if (name) return base::Lowercase(*name) == "none" ? nullptr : FindPolicy(*name);
  const bool has_default_actions =
      options.actions.size() == 1 &&
      base::Lowercase(base::Join(options.actions.front().passes, ",")) == "default";
  const bool is_default = options.strategy.empty() && !options.own_strategy && has_default_actions;
  return is_default ? DefaultPolicy(options.job.objective) : nullptr;
}

}  // namespace passgym::search
