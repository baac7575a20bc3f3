#include "env/plan_environment.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace passgym::env {

void PlanEnvironment::BeginWalk(bool is_new_program) {
  if (is_new_program) {
    space_ = std::make_shared<Space>(Space::Of(problem(), rules().actions));
    baseline_sizes_ = std::make_shared<service::FunctionSizes>(BaselineSizes(problem()));
  }
  walk_ = std::make_shared<SiteWalk>(rules(), space_);
  code_ = std::make_shared<CodeSummary>(session());
  pricer_.reset();
  rows_.assign(rules().rows, std::nullopt);
  rows_.front() = CursorAt(0);
}

PlanEnvironment::Cursor PlanEnvironment::CursorAt(size_t stop) const {
  return {stop, walk_->Legal(walk_->stops()[stop])};
}

SiteWalk PlanEnvironment::WalkFor(const plan::Plan& plan) {
  const plan::Plan module = plan.ForModuleAlone().WithFunctionsApart();
  std::optional<service::Session> other;
  if (module != current_plan()) other = SessionFor(module);
  service::FunctionCosts left;
  for (const auto& [function, facts] : (other ? *other : session()).Functions())
    left[function] = static_cast<double>(facts.instructions);
  return SiteWalk(rules(), space_).Onward(plan.opening, std::move(left));
}

void PlanEnvironment::Take(std::span<const int> actions, StepResult& result) {
  std::vector<size_t> choosing;
  std::vector<size_t> leaving;
  for (size_t row = 0; row < rows_.size(); ++row) {
    std::optional<Cursor>& cursor = rows_[row];
    if (!cursor) continue;
    cursor->has_just_changed = false;
    if (cursor->legal[actions[row]])
      (actions[row] == kNextAction ? leaving : choosing).push_back(row);
  }
  Choose(actions, choosing, result);
  Advance(leaving);
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): the rows that are named are somewhere.
void PlanEnvironment::Choose(std::span<const int> actions, const std::vector<size_t>& rows,
                             StepResult& result) {
  std::vector<double> rewards(rows_.size());
  service::FunctionCosts drops;
  if (!rows.empty()) {
    plan::Plan next = current_plan();
    Functions reach;
    for (const size_t row : rows) {
      const PlanAction& action = rules().plan_actions[actions[row]];
      const Stop& stop = walk_->stops()[rows_[row]->stop];
      walk_->Take(stop, action, next);
      if (stop.site == plan::Site() || !EstimatesSteps()) continue;
      const plan::Form form = action.offer->form;
      reach.merge(
          pricer_->Reach(stop.site, form == plan::Form::kInlining || form == plan::Form::kAdvice));
    }
    try {
      drops = Price(std::move(next), reach,
                    walk_->stops()[rows_[rows.front()]->stop].site == plan::Site());
    } catch (const service::CompilerFailure& error) {
      result.failure = error.failure();  // The choice is not made, and the episode goes on.
    }
  }
  for (const size_t row : rows) {
    Cursor& cursor = *rows_[row];
    const int decision = rules().plan_actions[actions[row]].decision;
    for (size_t i = decision;
         i < cursor.legal.size() && rules().plan_actions[i].decision == decision; ++i)
      cursor.legal[i] = false;
    const std::string& function = walk_->stops()[cursor.stop].function;
    double saved = 0;
    for (const auto& [changed, drop] : drops) {
      // A function that has gone was not made smaller: its callers have its code.
      const bool is_own =
          changed == function && (function.empty() || pricer_->left().contains(function));
      if (rows_.size() > 1 && !is_own) continue;
      saved += drop;
      cursor.has_just_changed = true;
    }
    cursor.saved += saved / std::max(BaselineCost(), 1.0);
    rewards[row] = rules().Reward(estimate(), estimate() - saved, BaselineCost());
  }
  if (rows_.size() > 1) result.info.emplace_back("rewards", std::move(rewards));
  for (const auto& [function, drop] : drops) LowerEstimate(drop, result);
  result.changed |= !drops.empty() || (!EstimatesSteps() && !rows.empty());
}

// What the module's choices save stands under the empty name.
service::FunctionCosts PlanEnvironment::Price(plan::Plan next, const Functions& reach,
                                              bool is_at_module) {
  service::FunctionCosts drops;
  if (EstimatesSteps() && is_at_module) {
    const double before = JudgedCost();
    const base::Digest content = session().state().content;
    AdoptIfSound(std::move(next));
    const double after = JudgedCost();
    if (after != before || session().state().content != content) drops[""] = before - after;
    return drops;
  }
  if (EstimatesSteps()) {
    CountCompile();
    drops = pricer_->Change(reach, current_plan(), next, loader());
  }
  Adopt(std::move(next));
  return drops;
}

void PlanEnvironment::Advance(const std::vector<size_t>& rows) {
  if (rows.empty()) return;
  const size_t stop = rows_[rows.front()]->stop;
  if (stop == 0) LeaveModule();
  const size_t last = walk_->stops().size() - 1;
  for (const size_t row : rows) rows_[row].reset();
  if (stop == last) return;
  if (rows_.size() == 1) {
    rows_.front() = CursorAt(stop + 1);
    return;
  }
  for (size_t row = 1; stop == 0 && row < last; ++row) rows_[row] = CursorAt(row);
  if (!HasSiteLeft()) rows_.front() = CursorAt(last);
}
// NOLINTEND(bugprone-unchecked-optional-access)

void PlanEnvironment::LeaveModule() {
  auto walk = std::make_shared<SiteWalk>(WalkFor(current_plan()));
  auto code = std::make_shared<CodeSummary>(session());
  pricer_.emplace(problem(), space_->graph, session().Functions());
  walk_ = std::move(walk);
  code_ = std::move(code);
}

bool PlanEnvironment::HasSiteLeft() const {
  return std::ranges::any_of(rows_, [](const auto& cursor) { return cursor.has_value(); });
}

std::string PlanEnvironment::SiteName() const {
  std::vector<std::string> names;
  names.reserve(rows_.size());
  for (const std::optional<Cursor>& cursor : rows_)
    names.push_back(cursor ? walk_->stops()[cursor->stop].Name() : "-");
  return base::Join(names, " ");
}

std::vector<bool> PlanEnvironment::ActionMasks() const {
  const size_t count = rules().plan_actions.size();
  std::vector<bool> masks(rules().rows * count);
  for (size_t row = 0; row * count < masks.size(); ++row) {
    masks[(row * count) + kNextAction] = true;
    if (!HasEpisode() || HasEnded()) continue;
    const std::optional<Cursor>& cursor = rows_[row];
    for (size_t i = 0; cursor && i < count; ++i) masks[(row * count) + i] = cursor->legal[i];
  }
  return masks;
}

Observation PlanEnvironment::OwnObservation() const {
  static const auto& none = *new service::FunctionList();  // Threads may outlive static objects.
  const bool has_ended = HasEnded();
  std::vector<float> features;
  for (const std::optional<Cursor>& cursor : rows_) {
    if (!cursor || has_ended) {
      features.resize(features.size() + SiteFeatureCount(rules()));
      continue;
    }
    // Until the module's choices are made, the functions are all that is known of the walk.
    const size_t sites = pricer_ ? walk_->stops().size() - 1 : code_->functions.size() + 1;
    AddSiteFeatures({.stop = walk_->stops()[cursor->stop],
                     .sites_left = sites - cursor->stop,
                     .horizon_used = static_cast<double>(steps_taken()) / rules().horizon,
                     .saved_here = cursor->saved,
                     .has_just_changed = cursor->has_just_changed,
                     .plan = current_plan(),
                     .baseline = *baseline_sizes_,
                     .left = pricer_ ? pricer_->left() : none},
                    *code_, rules(), features);
  }
  return features;
}

int64_t PlanEnvironment::Workload(int action) {
  const int64_t whole = std::max<int64_t>(code_->module.features["Instructions"], 1);
  const std::optional<Cursor>& cursor = rows_.front();
  if (!cursor) return whole;
  const auto function = code_->functions.find(walk_->stops()[cursor->stop].function);
  if (function == code_->functions.end()) return whole;
  return action == kNextAction ? 0 : function->second.features["Instructions"];
}

}  // namespace passgym::env
