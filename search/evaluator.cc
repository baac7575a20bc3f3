#include "search/evaluator.h"

#include <algorithm>
#include <utility>

namespace passgym {
namespace {

constexpr int kMaxRepeatsInARow = 10'000;

Candidate Effective(const Candidate& candidate, const Session& session) {
  Candidate effective;
  Digest before = session.start().key;
  for (size_t i = 0; i < candidate.size(); ++i) {
    const Session::Step& step = session.history().at(i);
    if (std::exchange(before, step.state.key) != step.state.key ||
        step.text.find("passgym-option") != std::string::npos) {
      effective.push_back(candidate[i]);
    }
  }
  return effective;
}

}  // namespace

Evaluator::Evaluator(Problem& problem, std::vector<Action> actions, Options options)
    : problem_(problem), options_(std::move(options)), workshop_(problem, options_.jobs) {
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
  best_cost_ = baseline_cost_ = problem_.BaselineCost();
  best_ = by_cost_[best_cost_] = baseline_;
  trials_[baseline_] = {baseline_cost_, baseline_, SessionAfter(baseline_).state().key};
  if (!problem_.objective().IsTimed()) return;  // Other searches must repeat under a seed.
  // Each case may get a version of its own.
  const std::optional<KernelCall>& kernel = problem_.unit()->program.kernel;
  workshop_.KeepPace(1 + (Find(kSpecializeAction) && kernel ? kernel->cases.size() : 0));
}

const Trial& Evaluator::Try(const Candidate& candidate) {
  static const auto& out_of_budget = *new Trial();
  if (const auto known = trials_.find(candidate); known != trials_.end()) {
    ++repeats_;
    return known->second;
  }
  if (Exhausted()) return out_of_budget;
  repeats_ = 0;
  ++evaluations_;
  Trial& trial = trials_[candidate];
  try {
    trial = Price(candidate);
  } catch (const CompilerFailure& error) {
    const auto is_like = [&](const Failure& failure) {
      return failure.step == error.failure().step && failure.kind == error.failure().kind;
    };
    if (std::ranges::none_of(failures_, is_like)) failures_.push_back(error.failure());
  }
  if (options_.on_trial) options_.on_trial(PipelineOf(candidate), trial.cost);
  if (options_.on_progress) {
    options_.on_progress({evaluations_, best_cost_, baseline_cost_, FractionDone()});
  }
  return trial;
}

std::vector<Trial> Evaluator::TryAll(std::span<const Candidate> candidates) {
  std::vector<Trial> trials;
  for (; !candidates.empty(); candidates = candidates.subspan(1)) {
    Foresee(candidates);
    trials.push_back(Try(candidates.front()));
  }
  return trials;
}

void Evaluator::Foresee(std::span<const Candidate> candidates) {
  if (workshop_.appetite() == 0 || Exhausted()) return;
  std::vector<Pipeline> pipelines;
  for (const Candidate& candidate : candidates) {
    if (pipelines.size() == workshop_.appetite()) break;
    if (!trials_.contains(candidate)) pipelines.push_back(PipelineOf(candidate));
  }
  workshop_.Prepare(pipelines);
}

void Evaluator::Foresee(const std::function<Candidate(Rng&)>& draw, Rng rng) {
  std::vector<Candidate> candidates(workshop_.appetite());
  for (Candidate& candidate : candidates) candidate = draw(rng);
  Foresee(candidates);
}

Trial Evaluator::Price(const Candidate& candidate) {
  std::optional<Session> session = workshop_.Compile(PipelineOf(candidate));
  if (!session) return {};
  Trial trial{problem_.Cost(*session, best_cost_), Effective(candidate, *session),
              session->state().key};
  const bool is_best =
      std::pair(trial.cost, trial.effective.size()) < std::pair(best_cost_, best_.size());
  // In a timed search any of the leaders may win in the end.
  if ((is_best || problem_.objective().IsTimed()) && !LinksLikeBaseline(*session)) return {};
  if (is_best) {
    problem_.Check(*session);
    best_cost_ = trial.cost;
    best_ = trial.effective;
  }
  Candidate& shortest = by_cost_.try_emplace(trial.cost, trial.effective).first->second;
  if (trial.effective.size() < shortest.size()) shortest = trial.effective;
  return trial;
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
