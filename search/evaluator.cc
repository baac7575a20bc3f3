#include "search/evaluator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/invariant.h"
#include "base/json_text.h"

namespace passgym::search {
namespace {

constexpr int kMaxRepeatsInARow = 2'000;
constexpr size_t kMostFailures = 20;
constexpr size_t kMostLeaders = 16;
constexpr double kTimeMargin = 0.1;

}  // namespace

void Evaluator::Begin(env::Space space, double baseline_cost, double cost_to_beat) {
  space_ = std::move(space);
  baseline_cost_ = baseline_cost;
  leaders_ = {{cost_to_beat, plan::Plan::Baseline()}};
  known_[KeyOf(best())].cost = cost_to_beat;
}

base::Digest Evaluator::KeyOf(const plan::Plan& plan) {
  return base::Digest::Of(base::JsonText(plan::ToJson(plan)));
}

std::vector<Evaluation> Evaluator::Evaluate(std::span<const Request> requests) {
  if (requests.size() > 1) PrepareNew({requests.begin(), requests.end()});
  std::vector<Evaluation> evaluations;
  for (const Request& request : requests) evaluations.push_back(Answer(request));
  EndBatch();
  return evaluations;
}

void Evaluator::Foresee(const std::function<std::optional<plan::Plan>()>& draw) {
  std::vector<Request> requests;
  while (options_.jobs > 1 && std::ssize(requests) < 2L * options_.jobs) {
    std::optional<plan::Plan> plan = draw();
    if (!plan) break;
    requests.push_back({*std::move(plan)});
  }
  PrepareNew(std::move(requests));
}

void Evaluator::PrepareNew(std::vector<Request> requests) {
  if (options_.jobs == 1 || Exhausted()) return;
  std::erase_if(requests,
                [&](const Request& request) { return known_.contains(KeyOf(request.plan)); });
  Prepare(requests);
}

Evaluation Evaluator::Answer(const Request& request) {
  const base::Digest key = KeyOf(request.plan);
  const bool is_new = !known_.contains(key);
  if (is_new && Exhausted()) return {request.plan, "it is past the budget"};
  Known known = is_new ? Known() : known_[key];
  Request rest = request;
  rest.wants_cost = request.wants_cost && !known.cost;
  Evaluation evaluation{request.plan, known.failure};
  if (!evaluation.failed() && (is_new || rest.wants_cost || rest.wants_functions))
    evaluation = PriceOrFail(rest);
  known.failure = evaluation.failure;
  if (rest.wants_cost && !evaluation.failed()) {
    known.cost = evaluation.cost;
    if (evaluation.plan != request.plan) {
      known.shorter = evaluation.plan;
      known_.try_emplace(KeyOf(evaluation.plan), Known{.cost = evaluation.cost});
    }
    plan::Plan& leader = leaders_.try_emplace(evaluation.cost, evaluation.plan).first->second;
    if (evaluation.plan.Size() < leader.Size()) leader = evaluation.plan;
    if (leaders_.size() > kMostLeaders) leaders_.erase(std::prev(leaders_.end()));
  } else if (request.wants_cost && !evaluation.failed()) {
    evaluation.cost = *known.cost;
    if (known.shorter) evaluation.plan = *known.shorter;
    // The steps that a plan lowers to are shorter than its choices, but no one can edit those.
    if (WouldBeBest(evaluation) && key == KeyOf(best()) && best().choices.empty())
      leaders_.begin()->second = evaluation.plan;
  }
  known_[key] = std::move(known);
  base::Assert(!evaluation.failed() || evaluation.cost == kRejected);

  repeats_ = is_new ? 0 : repeats_ + 1;
  if (!is_new) return evaluation;
  ++evaluations_;
  base::Assert(evaluations_ <= options_.budget);
  if (options_.on_evaluation) options_.on_evaluation(request, evaluation);
  ShowProgress();
  return evaluation;
}

void Evaluator::Charge(int candidates) {
  evaluations_ += candidates;
  if (candidates > 0) ShowProgress();
}

void Evaluator::ShowProgress() const {
  if (options_.on_progress)
    options_.on_progress({evaluations_, best_cost(), baseline_cost_, FractionDone()});
}

Evaluation Evaluator::PriceOrFail(const Request& request) try {
  return Price(request);
} catch (const service::CompilerFailure& error) {
  const service::Failure& failure = error.failure();
  const auto is_like = [&](const service::Failure& other) {
    return other.step == failure.step && other.kind == failure.kind;
  };
  if (failures_.size() < kMostFailures && std::ranges::none_of(failures_, is_like))
    failures_.push_back(failure);
  return {request.plan, failure.Summary()};
}

bool Evaluator::WouldBeBest(const Evaluation& evaluation) const {
  return std::pair(evaluation.cost, evaluation.plan.Size()) < std::pair(best_cost(), best().Size());
}

double Evaluator::FractionDone() const {
  const double spent = options_.budget == 0 ? 1 : 1.0 * evaluations_ / options_.budget;
  return std::max(spent, options_.time ? (base::Clock::now() - start_) / *options_.time : 0);
}

int Evaluator::Remaining() const {
  const double in_budget =
      std::max(std::ceil(options_.budget * (1 - held_back_)) - evaluations_, 0.0);
  if (!options_.time || evaluations_ == 0) return static_cast<int>(in_budget);
  const double done = (base::Clock::now() - start_) / *options_.time;
  return static_cast<int>(std::clamp(
      std::round(evaluations_ * (1 - held_back_ - kTimeMargin - done) / done), 0.0, in_budget));
}

bool Evaluator::Exhausted() const {
  return is_finished_ || FractionDone() >= 1 - held_back_ || repeats_ >= kMaxRepeatsInARow;
}

void Evaluator::HoldBack(double fraction) {
  held_back_ = fraction;
  repeats_ = 0;
}

}  // namespace passgym::search
