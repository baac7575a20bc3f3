#include "env/site_environment.h"

#include <algorithm>
#include <format>
#include <utility>

#include "base/text.h"
#include "env/faulty_sites.h"

namespace passgym::env {
namespace {

// A plan that has neither a cost nor an estimate counts as this many times the baseline.
constexpr double kCostOfUnpricedFailure = 5;

}  // namespace

void SiteEnvironment::Begin(bool is_new_program) {
  const std::optional<plan::Plan>& start = progress().start;
  plan::Plan first = start ? Resolved(*start, *service()) : problem().FallbackPlan();
  if (!rules().liberties.fast_math.empty()) first.AddFastMath();
  Adopt(std::move(first));
  earlier_plan_ = plan_;
  has_just_changed_ = is_at_end_ = has_ended_ = false;
  estimate_ = plan_ == plan::Plan::Baseline() ? BaselineCost() : JudgedCost();
  compiles_ = 0;
  BeginWalk(is_new_program);
}

StepResult SiteEnvironment::Step(std::span<const int> actions) {
  if (HasEnded()) throw base::InputError("the episode has ended; call reset");
  const auto rows = static_cast<size_t>(rules().rows);
  if (actions.size() % rows != 0)
    throw base::InputError(std::format("a step takes {} actions, one for each row", rows));
  for (const int action : actions) CheckedAction(action);
  if (earlier_plan_ != plan_) earlier_plan_ = plan_;
  const double before = estimate_;
  StepResult result;
  for (; !actions.empty() && !is_at_end_; actions = actions.subspan(rows)) {
    try {
      Take(actions.first(rows), result);
    } catch (const service::CompilerFailure& error) {
      result.failure = error.failure();
      progress().failed = true;
    }
    std::ranges::copy(actions.first(rows), std::back_inserter(progress().actions));
    is_at_end_ = progress().failed || !HasSiteLeft() || steps_taken() >= rules().horizon;
  }
  has_just_changed_ = result.changed;
  if (is_at_end_) {
    Finish(result);
    has_ended_ = true;
    result.terminated = progress().failed || !HasSiteLeft();
    if (!result.terminated) EndAtHorizon(result);
  }
  if (has_ended_ || EstimatesSteps()) {
    result.cost = estimate_;
    result.info.emplace_back("saved", before - estimate_);
  }
  return Completed(std::move(result));
}

void SiteEnvironment::LowerEstimate(double saved, StepResult& result) {
  result.reward += rules().Reward(estimate_, estimate_ - saved, BaselineCost());
  estimate_ -= saved;
}

void SiteEnvironment::Finish(StepResult& result) {
  double least_charged_cost = 0;
  try {
    JudgedCost();
    if (progress().failed) least_charged_cost = std::max(BaselineCost(), estimate_);
  } catch (const service::CompilerFailure& error) {
    result.failure = error.failure();
    least_charged_cost = CostWithFaults();
    result.info.emplace_back("cost_with_faults", least_charged_cost);
    LeaveOutFaults(result);
  }
  estimate_ = JudgedCost();
  result.reward =
      rules().Reward(BaselineCost(), std::max(estimate_, least_charged_cost), BaselineCost()) -
      progress().total_reward;
}

double SiteEnvironment::CostWithFaults() try {
  return problem().Cost(session());
} catch (const service::CompilerFailure&) {
  return EstimatesSteps() ? estimate_ : kCostOfUnpricedFailure * BaselineCost();
}

void SiteEnvironment::LeaveOutFaults(StepResult& result) {
  const auto fault = [&](const plan::Plan& part) -> std::string {
    try {
      service::Session whole = SessionFor(part);
      JudgedCost(whole);
      return "";
    } catch (const service::CompilerFailure& error) {
      return error.failure().Summary();
    }
  };
  std::vector<std::string> notes;
  if (const std::string why = fault({plan_.opening}); why.empty()) {
    Adopt(WithoutFaultySites(plan_, fault, notes));
  } else {
    notes = {"the whole plan is left out, for with its opening " + why};
    Adopt(problem().FallbackPlan());
  }
  result.info.emplace_back("left_out", base::Join(notes, "\n"));
}

void SiteEnvironment::Adopt(plan::Plan plan) {
  plan_ = std::move(plan);
  whole_.reset();
  judged_cost_.reset();
}

void SiteEnvironment::AdoptIfSound(plan::Plan plan) {
  service::Session whole = SessionFor(plan);
  judged_cost_ = JudgedCost(whole);
  plan_ = std::move(plan);
  whole_.emplace(std::move(whole));
}

double SiteEnvironment::JudgedCost(service::Session& whole) {
  CountCompile();
  const double cost = problem().Cost(whole);
  problem().Judge(whole);
  return cost;
}

double SiteEnvironment::JudgedCost() {
  return judged_cost_ ? *judged_cost_ : judged_cost_.emplace(JudgedCost(session()));
}

service::Session& SiteEnvironment::session() {
  progress();
  return whole_ ? *whole_ : whole_.emplace(SessionFor(plan_));
}

service::Session SiteEnvironment::SessionFor(const plan::Plan& plan) {
  if (plan == problem().FallbackPlan()) return problem().FallbackSession();
  return problem().After(problem().Lower(plan).pipeline);
}

bool SiteEnvironment::HasEnded() const {
  progress();
  return has_ended_;
}

plan::Plan SiteEnvironment::plan() {
  progress();
  return plan_;
}

std::string SiteEnvironment::EarlierIr() {
  return SessionFor(earlier_plan_).Read(service::View::kIr);
}

Info SiteEnvironment::StateInfo() const {
  return {{"site", HasEnded() ? "" : SiteName()},
          {"action_mask", ActionMasks()},
          {"compiles", compiles_}};
}

void SiteEnvironment::Replay(const SavedEnvironment& saved) {
  const auto rows = static_cast<size_t>(rules().rows);
  for (std::span rest = saved.actions; !rest.empty() && !has_ended_; rest = rest.subspan(rows))
    Step(rest.first(rows));
}

}  // namespace passgym::env
