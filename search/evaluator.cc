#include "search/evaluator.h"

#include <algorithm>
#include <utility>

namespace passgym {
namespace {

constexpr int kMaxRepeatsInARow = 10'000;

}  // namespace

Evaluator::Evaluator(std::shared_ptr<Service> service, std::shared_ptr<const Unit> unit,
                     const Objective& objective, std::vector<Action> actions, Options options)
    : service_(std::move(service)),
      unit_(std::move(unit)),
      objective_(objective),
      actions_(std::move(actions)),
      options_(std::move(options)) {
  const std::string name(kBaselineAction);
  baseline_ = {
      static_cast<int>(std::ranges::find(actions_, name, &Action::passes) - actions_.begin())};
  if (baseline_[0] == action_count()) actions_.push_back({name, name});
  steps_ = StepsFor(actions_, *unit_);

  Session session = BaselineSession(service_, unit_);
  best_ = baseline_;
  best_cost_ = baseline_cost_ = costs_[baseline_] = objective_.cost(session);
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
    if (std::ranges::count(failures_, error.failure().step, &Failure::step) == 0) {
      failures_.push_back(error.failure());
    }
  }
  costs_[candidate] = cost;
  if (options_.on_progress) {
    options_.on_progress({evaluations_, best_cost_, baseline_cost_, FractionDone()});
  }
  return cost;
}

double Evaluator::Price(const Candidate& candidate) {
  Session session(service_, unit_);
  Candidate effective;
  // One step at a time: after an edit, a candidate often falls back onto a remembered path.
  for (const int action : candidate) {
    const Digest before = session.state().key;
    session.Apply(steps_.at(action));
    if (session.state().key != before) effective.push_back(action);
  }
  const double cost = objective_.cost(session);
  if (std::pair(cost, effective.size()) < std::pair(best_cost_, best_.size())) {
    if (!LinksLikeBaseline(session)) return kRejected;
    best_cost_ = cost;
    best_ = std::move(effective);
  }
  return cost;
}

// Programs rely on the optimiser to remove references that nothing defines: calls to C99 inline
// functions, and calls in branches that are dead by configuration. Keeping one can even be smaller.
bool Evaluator::LinksLikeBaseline(Session& session) {
  if (unit_->externals.empty()) return true;
  if (!baseline_imports_) baseline_imports_ = BaselineSession(service_, unit_).Measure().imports;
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

Pipeline Evaluator::PipelineOf(const Candidate& candidate) const {
  Pipeline pipeline;
  for (const int action : candidate) pipeline.steps.push_back(steps_.at(action));
  return pipeline;
}

}  // namespace passgym
