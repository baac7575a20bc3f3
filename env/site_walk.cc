#include "env/site_walk.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "plan/function_names.h"

namespace passgym::env {

std::string Stop::Name() const {
  // So that no function is taken for the module.
  if (site == plan::Site{"module"}) return site.function + plan::HashedName(site.function);
  if (site != plan::Site()) return site.Name();
  return is_last ? "module:last" : "module";
}

SiteWalk::SiteWalk(const Rules& rules, std::shared_ptr<const Space> space)
    : rules_(&rules), space_(std::move(space)) {
  Functions offered;
  for (const Space::Offer& offer : space_->offers) offered.insert(offer.choice.name);
  for (const PlanAction& action : rules.plan_actions)
    is_on_offer_.push_back(offered.contains(action.name));
}

SiteWalk SiteWalk::Onward(const std::vector<std::string>& opening,
                          service::FunctionCosts left) const {
  SiteWalk walk = *this;
  const CallGraph& graph = space_->graph;
  for (const plan::Run& run : space_->runs_of(opening)) walk.passes_run_.insert(run.pass);
  walk.families_ = graph.Families(left);
  std::multimap<double, std::string, std::greater<>> by_size;
  for (const auto& [function, instructions] : left) {
    // A pass may make functions, which the opening's slots would not find.
    if (graph.functions().contains(function)) by_size.emplace(instructions, function);
  }
  const ptrdiff_t most = rules_->max_sites.value_or(INT_MAX);
  by_size.erase(std::next(by_size.begin(), std::min(most, std::ssize(by_size))), by_size.end());
  ptrdiff_t room = rules_->rows > 1 ? 0 : most - std::ssize(by_size);
  Functions visited;
  for (const auto& [instructions, function] : by_size) {
    walk.stops_.push_back({{function}, function});
    for (const std::string& member : graph.GoneInto(function, left)) {
      if (!visited.insert(member).second) continue;
      for (const plan::Site& site : space_->CallsAndLoopsOf(member)) {
        if (room-- > 0) walk.stops_.push_back({site, function});
      }
    }
  }
  walk.stops_.push_back({.is_last = true});
  walk.left_ = std::move(left);
  return walk;
}

std::vector<bool> SiteWalk::Legal(const Stop& stop) const {
  const bool has_loop = stop.site.kind() == plan::Site::Kind::kFunction &&
                        space_->graph.HasLoop(space_->graph.GoneInto(stop.function, left_));
  std::vector<bool> legal;
  legal.reserve(is_on_offer_.size());
  for (const PlanAction& action : rules_->plan_actions) {
    legal.push_back(action.offer
                        ? is_on_offer_[legal.size()] && Allows(stop, *action.offer, has_loop)
                        : !action.opening || (stop.site == plan::Site() && !stop.is_last));
  }
  return legal;
}

bool SiteWalk::Allows(const Stop& stop, const Space::Offer& offer, bool has_loop) const {
  using enum plan::Site::Kind;
  using plan::Form;
  if (!offer.Fits(stop.site.kind()) || offer.TiesFunctions() != stop.is_last) return false;
  // A pass seldom suits every function, and trying it on one is many times as quick.
  if (stop.site.kind() == kModule)
    return offer.form != Form::kFunctionPass && offer.form != Form::kOmission;
  if (stop.site.kind() != kFunction) return true;
  // Its effect is in the callers, whose rows would be charged for it.
  if (offer.form == Form::kInlining)
    return rules_->rows == 1 && !space_->graph.Hosts(stop.function, left_).empty();
  if (offer.form == Form::kOmission &&
      !passes_run_.contains(offer.choice.name.substr(plan::kOmissionLead.size())))
    return false;
  return has_loop || !offer.NeedsLoop();
}

std::vector<plan::Edit> SiteWalk::EditsFor(const Stop& stop, const Space::Offer& offer,
                                           const plan::Plan& plan) const {
  if (stop.site.kind() == plan::Site::Kind::kFunction && offer.form != plan::Form::kInlining) {
    return space_->EditsFor(
        offer, offer.choice, plan, stop.function,
        offer.choice.ActsLast() ? Functions{stop.function} : families_.at(stop.function), left_);
  }
  if (offer.form <= plan::Form::kFunctionPass) return {{stop.site, offer.choice}};
  return {{stop.site, offer.choice, plan.Has(stop.site, offer.choice)}};
}

void SiteWalk::Take(const Stop& stop, const PlanAction& action, plan::Plan& plan) const {
  if (action.opening) plan.opening = *action.opening;
  if (!action.offer) return;
  for (const plan::Edit& edit : EditsFor(stop, *action.offer, plan)) plan.Apply(edit);
}

}  // namespace passgym::env
