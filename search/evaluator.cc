#include "search/evaluator.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace passgym {
namespace {

constexpr int kMaxRepeatsInARow = 10'000;
constexpr size_t kMostFailures = 20;
constexpr double kTimeMargin = 0.1;

}  // namespace

size_t RoomForPasses(Problem& problem) {
  const size_t guards = problem.contract().Around({}).Text().size();
  return kLongestPipeline - std::min(guards, kLongestPipeline);
}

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
  given_action_count_ = action_count();
  problem_.contract().Prepare();  // Or else a worker would, with the caller's heartbeat.
  baseline_cost_ = problem_.BaselineCost();
  best_cost_ = problem_.FallbackCost();
  best_ = by_cost_[best_cost_] = baseline_;
  trials_[baseline_] = {best_cost_, baseline_, SessionAfter(baseline_).CodeKey()};
  has_failed_[Digest::Of(PipelineOf(baseline_).Text())] = false;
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
  const Pipeline pipeline = PipelineOf(candidate);
  Trial trial;
  try {
    std::optional<Session> session = workshop_.Compile({pipeline}).session;
    if (session)
      trial.cost = Price(*session, candidate.size(), [&](size_t step) { return candidate[step]; });
    if (trial.cost != kRejected) {
      for (const size_t step : session->EffectiveSteps(candidate.size()))
        trial.effective.push_back(candidate[step]);
      trial.state = session->CodeKey();
    }
  } catch (const CompilerFailure& error) {
    Note(error.failure());
  }
  const Trial& kept = trials_[candidate] = std::move(trial);
  Count(pipeline, kept.cost);
  return kept;
}

std::vector<Appraisal> Evaluator::Appraise(std::span<const Query> asked) {
  std::vector<Appraisal> appraisals;
  for (std::span queries = asked; !queries.empty(); queries = queries.subspan(1)) {
    if (!Exhausted()) workshop_.Prepare(queries);
    const Query& query = queries.front();
    const Digest key = Digest::Of(query.pipeline.Text());
    const auto known = has_failed_.find(key);
    const bool is_new = known == has_failed_.end();
    repeats_ += is_new ? 0 : 1;
    Appraisal& appraisal = appraisals.emplace_back();
    if (is_new ? Exhausted() : known->second) continue;
    appraisal = AppraiseNew(query);
    has_failed_[key] = appraisal.failed;
    if (!is_new) continue;
    Count(query.pipeline,
          query.wants_cost || appraisal.failed ? std::optional(appraisal.cost) : std::nullopt);
  }
  workshop_.EndBatch();
  return appraisals;
}

Appraisal Evaluator::AppraiseNew(const Query& query) try {
  const std::vector<std::string>& steps = query.pipeline.steps;
  if (query.pipeline.Text().size() > RoomForPasses(problem_)) return {};
  Workshop::Product product = workshop_.Compile(query);
  if (!product.session) return {};
  if (!query.wants_cost) return {.failed = false, .functions = std::move(product.functions)};
  const Candidate best_before = best_;
  const double cost =
      Price(*product.session, steps.size(), [&](size_t step) { return ActionFor(steps[step]); });
  if (best_ != best_before) trials_.try_emplace(best_, cost, best_, product.session->CodeKey());
  return {cost == kRejected, cost, std::move(product.functions)};
} catch (const CompilerFailure& error) {
  Note(error.failure());
  return {};
}

void Evaluator::Count(const Pipeline& pipeline, std::optional<double> cost) {
  repeats_ = 0;
  ++evaluations_;
  if (options_.on_trial) options_.on_trial(pipeline, cost);
  if (options_.on_progress) {
    options_.on_progress({evaluations_, best_cost_, baseline_cost_, FractionDone()});
  }
}

void Evaluator::Note(const Failure& failure) {
  const auto is_like = [&](const Failure& other) {
    return other.step == failure.step && other.kind == failure.kind;
  };
  if (failures_.size() < kMostFailures && std::ranges::none_of(failures_, is_like))
    failures_.push_back(failure);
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
  std::vector<Query> queries;
  for (const Candidate& candidate : candidates) {
    if (queries.size() == workshop_.appetite()) break;
    if (!trials_.contains(candidate)) queries.push_back({PipelineOf(candidate)});
  }
  workshop_.Prepare(queries);
}

void Evaluator::Foresee(const std::function<Candidate(Rng&)>& draw, Rng rng) {
  std::vector<Candidate> candidates(workshop_.appetite());
  for (Candidate& candidate : candidates) candidate = draw(rng);
  Foresee(candidates);
}

double Evaluator::Price(Session& session, size_t count, const std::function<int(size_t)>& spell) {
  const double cost = problem_.Cost(session, best_cost_);
  const std::vector<size_t> steps = session.EffectiveSteps(count);
  const bool is_best = std::pair(cost, steps.size()) < std::pair(best_cost_, best_.size());
  // In a timed search any of the leaders may win in the end.
  if (!is_best && !objective().IsTimed() && !options_.checks_every_candidate) return cost;
  if (is_best || options_.checks_every_candidate) problem_.Check(session);
  Candidate effective(steps.size());
  std::ranges::transform(steps, effective.begin(), spell);
  Candidate& shortest = by_cost_.try_emplace(cost, effective).first->second;
  if (effective.size() < shortest.size()) shortest = effective;
  if (is_best) {
    best_cost_ = cost;
    best_ = std::move(effective);
  }
  return cost;
}

int Evaluator::ActionFor(const std::string& step) {
  const auto known = std::ranges::find(steps_, step);
  if (known != steps_.end()) return static_cast<int>(known - steps_.begin());
  actions_.push_back({step, step});
  steps_.push_back(step);
  return action_count() - 1;
}

double Evaluator::FractionDone() const {
  const double spent = options_.budget == 0 ? 1 : 1.0 * evaluations_ / options_.budget;
  return std::max(spent, options_.time ? (Clock::now() - start_) / *options_.time : 0);
}

int Evaluator::Remaining() const {
  if (!options_.time || evaluations_ == 0) return options_.budget - evaluations_;
  const double done = (Clock::now() - start_) / *options_.time;
  return static_cast<int>(std::clamp(std::round(evaluations_ * (1 - kTimeMargin - done) / done),
                                     0.0, 1.0 * options_.budget - evaluations_));
}

bool Evaluator::Exhausted() const {
  return is_finished_ || FractionDone() >= 1 - held_back_ || repeats_ >= kMaxRepeatsInARow;
}

void Evaluator::HoldBack(double fraction) {
  held_back_ = fraction;
  repeats_ = 0;
}

std::optional<int> Evaluator::Find(std::string_view name) const {
  const auto action = std::ranges::find(actions_, name, &Action::name);
  if (action == actions_.end()) return std::nullopt;
  return static_cast<int>(action - actions_.begin());
}

const std::string& Evaluator::NameOf(const std::string& step) const {
  const auto known = std::ranges::find(steps_, step);
  return known != steps_.end() ? actions_[known - steps_.begin()].name : step;
}

Session Evaluator::SessionAfter(const Candidate& candidate) const {
  return problem_.After(PipelineOf(candidate));
}

Pipeline Evaluator::PipelineOf(const Candidate& candidate) const {
  Pipeline pipeline;
  for (const int action : candidate) pipeline.steps.push_back(steps_.at(action));
  return pipeline;
}

}  // namespace passgym
