#include "env/site_features.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/invariant.h"

namespace passgym::env {
namespace {

constexpr std::array kSiteNames = {"AtModule",
                                   "AtFunction",
                                   "AtCall",
                                   "AtLoop",
                                   "AtLastSite",
                                   "SitesLeft",
                                   "HorizonUsed",
                                   "SavedHere",
                                   "LastStepChanged",
                                   "ShareOfModule",
                                   "Smallness",
                                   "IsLeaf",
                                   "BaselineBytes",
                                   "BaselineDensity",
                                   "BaselineUnwindBytes",
                                   "BaselineUnwindShare",
                                   "Ordinal",
                                   "CallsToTarget",
                                   "TargetInstructions",
                                   "TargetIsLeft",
                                   "TargetIsStillCalled",
                                   "X86With64Bits",
                                   "X86With32Bits",
                                   "AArch64",
                                   "Arm",
                                   "RiscV"};

// 65,535 maps to 1.
double Logarithm(double count) { return std::log2(count + 1) / 16; }

// A function's fixed costs, such as its frame and its unwind entry, depend on these two.
double Smallness(const service::CodeCounts& function) {
  constexpr double kHalfway = 20;
  return kHalfway / (kHalfway + static_cast<double>(function.features["Instructions"]));
}

double IsLeaf(const service::CodeCounts& function) {
  const auto& counts = function.features;
  return counts["CallsToDefined"] + counts["CallsToDeclared"] + counts["CallsIndirect"] == 0 ? 1
                                                                                             : 0;
}

// Of the function, or the mean of all if it has no name. 0 if the baseline does not leave it.
double BytesOf(const service::FunctionCosts& bytes, const std::string& function) {
  if (!function.empty()) return bytes.contains(function) ? bytes.at(function) : 0;
  double sum = 0;
  for (const auto& [name, each] : bytes) sum += each;
  return sum / static_cast<double>(std::max<size_t>(bytes.size(), 1));
}

bool Holds(const PlanAction& action, const plan::Site& site, const plan::Plan& plan) {
  if (action.opening)
    return site == plan::Site() && plan::InStages(plan.opening) == *action.opening;
  if (!action.offer) return false;
  const plan::Choice& choice = action.offer->choice;
  if (plan.Has(site, choice)) return true;
  return site.kind() == plan::Site::Kind::kFunction && plan.Has({}, choice) &&
         !plan.Has(site, choice.Negated());
}

}  // namespace

size_t SiteFeatureCount(const Rules& rules) {
  return kSiteNames.size() + models::kFeatureNames.size() + models::kAutophaseNames.size() +
         rules.plan_actions.size() - 1;
}

std::vector<std::string> SiteFeatureNames(const std::vector<std::string>& action_names) {
  std::vector<std::string> names(kSiteNames.begin(), kSiteNames.end());
  names.insert(names.end(), models::kFeatureNames.begin(), models::kFeatureNames.end());
  names.insert(names.end(), models::kAutophaseNames.begin(), models::kAutophaseNames.end());
  for (const std::string& action : std::span(action_names).subspan(1))
    names.push_back("holds:" + action);
  return names;
}

CodeSummary::CodeSummary(service::Session& whole)
    : functions(service::ParseFunctionCounts(whole.Read(service::View::kFunctionCounts))),
      target(plan::TargetOf(whole.unit()->cc1_args.at(1))) {
  for (const auto& [function, counts] : functions) {
    models::JoinFeatures(counts.features, module.features);
    module.autophase.Add(counts.autophase);
  }
}

service::FunctionSizes BaselineSizes(Problem& problem) try {
  if (problem.objective().source != Objective::Source::kObjectSize) return {};
  service::Session session = BaselineSession(problem.service(), problem.unit());
  std::vector<std::string> names;
  for (const auto& [name, facts] : session.Functions()) names.push_back(name);
  return session.SizeFunctions(names);
} catch (const service::CompilerFailure&) {
  return {};
}

void AddSiteFeatures(const SiteState& state, const CodeSummary& code, const Rules& rules,
                     std::vector<float>& features) {
  using enum plan::Site::Kind;
  const size_t first = features.size();
  const auto add = [&](auto... values) {
    (features.push_back(std::clamp(static_cast<float>(values), 0.0F, 1.0F)), ...);
  };
  const plan::Site& site = state.stop.site;
  const auto found = code.functions.find(state.stop.function);
  const service::CodeCounts& counts = found != code.functions.end() ? found->second : code.module;
  const auto instructions =
      static_cast<double>(std::max<int64_t>(counts.features["Instructions"], 1));

  const auto own_or_mean = [&](const auto& measure) {
    if (found != code.functions.end()) return measure(counts);
    double sum = 0;
    for (const auto& [function, each] : code.functions) sum += measure(each);
    return sum / static_cast<double>(std::max<size_t>(code.functions.size(), 1));
  };

  const double bytes = BytesOf(state.baseline.all, state.stop.function);
  const double unwind = BytesOf(state.baseline.unwind, state.stop.function);
  const double mean_instructions = own_or_mean([](const service::CodeCounts& function) {
    return static_cast<double>(function.features["Instructions"]);
  });

  // The target is a call's callee, or else the site's function.
  const std::string& target = site.callee.empty() ? site.function : site.callee;
  int calls = 0;
  bool is_still_called = false;
  for (const auto& [caller, facts] : state.left) {
    const auto call = facts.calls.find(target);
    if (call == facts.calls.end()) continue;
    calls += call->second;
    is_still_called |= caller == state.stop.function;
  }
  const auto left = state.left.find(target);
  const bool is_left = left != state.left.end();

  add(site.kind() == kModule && !state.stop.is_last, site.kind() == kFunction, site.kind() == kCall,
      site.kind() == kLoop, state.stop.is_last, Logarithm(static_cast<double>(state.sites_left)),
      state.horizon_used, 0.5 + (2 * state.saved_here), state.has_just_changed,
      instructions /
          static_cast<double>(std::max<int64_t>(code.module.features["Instructions"], 1)),
      own_or_mean(Smallness), own_or_mean(IsLeaf), Logarithm(bytes),
      (bytes - unwind) / (8 * std::max(mean_instructions, 1.0)), unwind / 128,
      2 * unwind / std::max(bytes, 1.0), Logarithm(site.number), Logarithm(calls),
      Logarithm(is_left ? static_cast<double>(left->second.instructions) : 0), is_left,
      is_still_called);
  using enum plan::Targets;
  for (const plan::Targets each : {kX86With64Bits, kX86With32Bits, kAArch64, kArm, kRiscV})
    add(code.target == each);
  for (const int64_t count : counts.features.values) add(Logarithm(static_cast<double>(count)));
  for (const int64_t count : counts.autophase.values)
    add(std::sqrt(static_cast<double>(count) / instructions));
  for (const PlanAction& action : std::span(rules.plan_actions).subspan(1))
    add(Holds(action, site, state.plan));
  base::Assert(features.size() - first == SiteFeatureCount(rules));
}

}  // namespace passgym::env
