#include "search/evaluator.h"

#include <algorithm>
#include <utility>

namespace passgym {
namespace {

constexpr int kMaxRepeatsInARow = 10'000;

}  // namespace

Evaluator::Evaluator(Problem& problem, std::vector<Action> actions, Options options)
    : problem_(problem), options_(std::move(options)) {
  for (const std::string_view name : {kBaselineAction, kFastMathAction}) {
    if (std::ranges::count(actions, name, &Action::passes) == 0) {
      actions.push_back({std::string(name), std::string(name)});
    }
  }
  for (Action& action : actions) {
    std::string step = problem_.StepFor(action);
    if (step == Pipeline().Text()) continue;
    if (action.passes == kBaselineAction && baseline_.empty()) baseline_ = {action_count()};
    actions_.push_back(std::move(action));
    steps_.push_back(std::move(step));
  }
  best_cost_ = baseline_cost_ = costs_[baseline_] = problem_.BaselineCost();
  best_ = by_cost_[best_cost_] = baseline_;
  if (!problem_.objective().IsTimed()) return;  // Other searches must repeat under a seed.
  const Unit& unit = *problem_.unit();
  const Clock::time_point start = Clock::now();
  CompileBaseline(unit, problem_.service()->options());
  // Each case may get a version of its own.
  const size_t copies =
      1 + (Find(kSpecializeAction) && unit.program.kernel ? unit.program.kernel->cases.size() : 0);
  pace_.emplace(Clock::now() - start, copies);
}

double Evaluator::Evaluate(const Candidate& candidate) {
  if (const auto known = costs_.find(candidate); known != costs_.end()) {
    ++repeats_;
    return known->second;
  }
  if (Exhausted()) return kRejected;
  repeats_ = 0;
  ++evaluations_;
  double cost = kRejected;
  try {
    cost = Price(candidate);
  } catch (const CompilerFailure& error) {
    const auto is_like = [&](const Failure& failure) {
      return failure.step == error.failure().step && failure.kind == error.failure().kind;
    };
    if (std::ranges::none_of(failures_, is_like)) failures_.push_back(error.failure());
  }
  costs_[candidate] = cost;
  if (options_.on_progress) {
    options_.on_progress({evaluations_, best_cost_, baseline_cost_, FractionDone()});
  }
  return cost;
}

Candidate Evaluator::Walk(const Candidate& candidate, Session& session) const {
  Candidate effective;
  // One step at a time: after an edit, a candidate often falls back onto a remembered path.
  for (const int action : candidate) {
    const Digest before = session.state().key;
    session.Apply(steps_.at(action));
    if (session.state().key != before ||
        steps_[action].find("passgym-option") != std::string::npos) {
      effective.push_back(action);
    }
  }
  return effective;
}

std::optional<Candidate> Evaluator::WalkAtPace(const Candidate& candidate, Session& session) {
  const Seconds allowance = pace_->Allowance();
  session.set_allowance(allowance);
  try {
    Candidate effective = Walk(candidate, session);
    session.Measure();
    pace_->Spend(session.time_taken());
    session.set_allowance(Seconds::max());
    return effective;
  } catch (const CompilerFailure& error) {
    if (error.failure().kind != Failure::Kind::kTimeout) throw;
    pace_->Spend(allowance);
    return std::nullopt;
  }
}

double Evaluator::Price(const Candidate& candidate) {
  Session session(problem_.service(), problem_.unit(), PipelineOf(candidate).Options());
  std::optional<Candidate> walked =
      pace_ ? WalkAtPace(candidate, session) : Walk(candidate, session);
  if (!walked) return kRejected;
  Candidate& effective = *walked;
  const double cost = problem_.Cost(session, best_cost_);
  const bool is_best = std::pair(cost, effective.size()) < std::pair(best_cost_, best_.size());
  // In a timed search any of the leaders may win in the end.
  if ((is_best || problem_.objective().IsTimed()) && !LinksLikeBaseline(session)) return kRejected;
  if (is_best) {
    problem_.Check(session);
    best_cost_ = cost;
    best_ = effective;
  }
  Candidate& shortest = by_cost_.try_emplace(cost, effective).first->second;
  if (effective.size() < shortest.size()) shortest = std::move(effective);
  return cost;
}

// Programs rely on the optimiser to remove references that nothing defines: calls to C99 inline
// functions, and calls in branches that are dead by configuration. Keeping one can even be smaller.
bool Evaluator::LinksLikeBaseline(Session& session) {
  if (problem_.unit()->externals.empty()) return true;
  if (!baseline_imports_)
    baseline_imports_ = BaselineSession(problem_.service(), problem_.unit()).Measure().imports;
  return std::ranges::includes(*baseline_imports_, session.Measure().imports);
}

double Evaluator::FractionDone() const {
  const double spent = options_.budget == 0 ? 1 : 1.0 * evaluations_ / options_.budget;
  return std::max(spent, options_.time ? (Clock::now() - start_) / *options_.time : 0);
}

bool Evaluator::Exhausted() const {
  return FractionDone() >= 1 - held_back_ || repeats_ >= kMaxRepeatsInARow;
}

void Evaluator::HoldBack(double fraction) {
  held_back_ = fraction;
  repeats_ = 0;
}

std::vector<Candidate> Evaluator::Leaders(size_t count) const {
  std::vector<Candidate> leaders;
  for (const auto& [cost, candidate] : by_cost_) {
    if (leaders.size() == count) break;
    leaders.push_back(candidate);
  }
  return leaders;
}

std::optional<int> Evaluator::Find(std::string_view name) const {
  const auto action = std::ranges::find(actions_, name, &Action::name);
  if (action == actions_.end()) return std::nullopt;
  return static_cast<int>(action - actions_.begin());
}

Session Evaluator::SessionAfter(const Candidate& candidate) const {
  const Pipeline pipeline = PipelineOf(candidate);
  Session session(problem_.service(), problem_.unit(), pipeline.Options());
  session.Apply(pipeline.steps);
  return session;
}

Pipeline Evaluator::PipelineOf(const Candidate& candidate) const {
  Pipeline pipeline;
  for (const int action : candidate) pipeline.steps.push_back(steps_.at(action));
  return pipeline;
}

}  // namespace passgym
