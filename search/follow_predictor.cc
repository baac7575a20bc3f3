#include "search/follow_predictor.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "search/flips.h"
#include "search/hyperparameters.h"

namespace passgym::search {
namespace {

using models::SiteRole;

plan::Plan PlanFor(const models::Prediction& prediction, const env::Problem& problem) {
  plan::Plan plan = prediction.Plan();
  if (!problem.liberties().fast_math.empty()) plan.AddFastMath();
  return plan;
}

// A gain, taken to be normal, so that those of several flips can be added.
struct NormalGain {
  static NormalGain Of(const models::Estimate& estimate) {
    double low = 0;
    double high = (4 * estimate.upside) + std::abs(estimate.mean);
    for (int step = 0; step < 12; ++step) {
      const double middle = std::midpoint(low, high);
      (NormalGain{estimate.mean, middle * middle}.Upside() > estimate.upside ? high : low) = middle;
    }
    return {estimate.mean, low * low};
  }

  // The mean of its positive part, which is what a try gains.
  double Upside() const {
    if (variance == 0) return std::max(mean, 0.0);
    const double deviations = mean / std::sqrt(variance);
    return (std::sqrt(variance / (2 * std::numbers::pi)) * std::exp(-deviations * deviations / 2)) +
           (mean * std::erfc(-deviations / std::numbers::sqrt2) / 2);
  }

  NormalGain operator+(const NormalGain& other) const {
    return {mean + other.mean, variance + other.variance};
  }

  double mean = 0;
  double variance = 0;
};

// Flips to try together at one site.
struct Bundle {
  size_t site = 0;
  std::vector<size_t> choices;
  double worth = 0;  // In the objective's unit.
  env::Functions reach;
};

class PredictorFollower {
 public:
  PredictorFollower(const models::Predictor& predictor, ProgramEvaluator& evaluator, int tries)
      : evaluator_(evaluator),
        end_(evaluator.evaluations() + tries),
        best_(PredictionFor(predictor, FeaturesOf(evaluator.problem()), evaluator.problem())),
        tried_(best_.sites().size()) {}

  void Follow() {
    known_ = Evaluate(best_, /*wants_cost=*/true);
    // The fault may lie with any flip.
    for (const SiteRole role : {SiteRole::kCallee, SiteRole::kModule, SiteRole::kFunction}) {
      if (!known_.failed() || Left() == 0) break;
      for (size_t site = 0; site < best_.sites().size(); ++site) {
        if (best_.sites()[site].role == role) best_.Reset(site);
      }
      known_ = Evaluate(best_, /*wants_cost=*/true);
    }
    if (known_.failed()) return;
    // One try has to be kept, to join what the functions have gained.
    while (Left() > 0) {
      const Bundle module = BundleAt(0);
      const std::vector<Bundle> bundles =
          Left() > 1 ? BundlesForFunctions() : std::vector<Bundle>();
      double worth = 0;
      for (const Bundle& bundle : bundles) worth += bundle.worth;
      if (is_cost_known_ && module.worth > worth * Hyperparameter("flips.functions_lead")) {
        TryModule(module);
      } else if (!bundles.empty()) {
        TryFunctions(bundles);
      } else if (!std::exchange(is_cost_known_, true)) {
        known_ = Evaluate(best_, /*wants_cost=*/true);
        if (known_.failed()) return;
      } else {
        return;
      }
    }
  }

 private:
  int Left() const {
    return evaluator_.Exhausted()
               ? 0
               : std::min(end_ - evaluator_.evaluations(), evaluator_.Remaining());
  }

  Evaluation Evaluate(const models::Prediction& prediction, bool wants_cost) {
    const plan::Plan plan = PlanFor(prediction, evaluator_.problem());
    return evaluator_.Evaluate(Request{wants_cost ? plan : plan.WithFunctionsApart(), wants_cost,
                                       Left() > 1, known_.functions.empty() ? nullptr : &known_});
  }

  // Adds the flip that raises the upside most, while any does.
  Bundle BundleAt(size_t site) const {
    const auto& [role, name, held] = best_.sites()[site];
    const plan::Choices& choices = best_.ChoicesAt(site);
    Bundle bundle{site};
    if (role != SiteRole::kModule) bundle.reach = {name};
    const env::CallGraph& graph = evaluator_.space().graph;
    if (role == SiteRole::kCallee) bundle.reach.merge(graph.Hosts(name, known_.functions));
    const bool keeps_to_last = role == SiteRole::kFunction && MayYetBeInlined(name, known_) &&
                               !graph.Hosts(name, known_.functions).empty();
    std::map<size_t, NormalGain> open;
    for (size_t i = 0; const models::Estimate& estimate : best_.Estimates(site)) {
      if (estimate.upside > 0 && best_.MayFlip(site, i) && !tried_[site].contains(i) &&
          (!keeps_to_last || choices[i].ActsLast()))
        open[i] = NormalGain::Of(estimate);
      ++i;
    }
    NormalGain total;
    while (!open.empty() &&
           std::ssize(bundle.choices) < WholeHyperparameter("flips.most_together")) {
      const auto [choice, gain] = *std::ranges::max_element(
          open, {}, [&](const auto& entry) { return (total + entry.second).Upside(); });
      if ((total + gain).Upside() <= total.Upside()) break;
      total = total + gain;
      bundle.choices.push_back(choice);
      std::erase_if(open, [&](const auto& entry) {
        return choices[entry.first].decision() == choices[choice].decision();
      });
    }
    bundle.worth =
        total.Upside() * (role == SiteRole::kModule
                              ? known_.cost / 100
                              : models::BytesOfUnit(best_.features().functions.at(name)));
    return bundle;
  }

  // A callee's flip takes the place of its callers' where it is worth more.
  std::vector<Bundle> BundlesForFunctions() const {
    std::map<std::string, Bundle> own;
    std::multimap<double, Bundle, std::greater<>> callees;
    for (size_t site = 1; site < best_.sites().size() && !known_.functions.empty(); ++site) {
      const auto& [role, name, held] = best_.sites()[site];
      if (role == SiteRole::kFunction && !known_.functions.contains(name)) continue;
      Bundle bundle = BundleAt(site);
      if (bundle.choices.empty()) continue;
      if (role == SiteRole::kFunction) own.emplace(name, bundle);
      if (role == SiteRole::kCallee) callees.emplace(bundle.worth, bundle);
    }
    std::vector<Bundle> bundles;
    env::Functions taken;
    for (const auto& [worth, bundle] : callees) {
      double displaced = 0;
      for (const std::string& function : bundle.reach)
        displaced += own.contains(function) ? own.at(function).worth : 0;
      if (worth <= displaced || env::Overlap(bundle.reach, taken)) continue;
      taken.insert(bundle.reach.begin(), bundle.reach.end());
      bundles.push_back(bundle);
    }
    for (const auto& [function, bundle] : own) {
      if (!taken.contains(function)) bundles.push_back(bundle);
    }
    return bundles;
  }

  void Flip(const Bundle& bundle, models::Prediction& prediction) {
    for (const size_t choice : bundle.choices) {
      prediction.Flip(bundle.site, choice);
      tried_[bundle.site].insert(choice);
    }
  }

  void TryModule(const Bundle& bundle) {
    models::Prediction flipped = best_;
    Flip(bundle, flipped);
    Evaluation evaluation = Evaluate(flipped, /*wants_cost=*/true);
    if (evaluation.cost >= known_.cost) return;
    best_ = flipped;
    known_ = std::move(evaluation);
  }

  void TryFunctions(const std::vector<Bundle>& bundles) {
    models::Prediction flipped = best_;
    Variant moves;
    for (const Bundle& bundle : bundles) {
      Flip(bundle, flipped);
      moves.push_back({.reach = bundle.reach, .drawn = {moves.size()}});
    }
    const Evaluation after = Evaluate(flipped, /*wants_cost=*/false);
    if (after.failed()) return;
    for (const Credit& credit : AssignCredit(moves, known_, after, evaluator_.space().graph)) {
      if (credit.gain <= 0) continue;
      is_cost_known_ = false;
      for (const Move& move : credit.moves) Flip(bundles[move.drawn.front()], best_);
      for (const std::string& function : credit.reach) {
        known_.functions.erase(function);
        if (!after.functions.contains(function)) continue;
        known_.functions[function] = after.functions.at(function);
        known_.facts[function] = after.facts.at(function);
      }
    }
    known_.plan = PlanFor(best_, evaluator_.problem());
  }

  ProgramEvaluator& evaluator_;
  int end_;
  models::Prediction best_;
  Evaluation known_;  // Of the best, with each function's cost from the try that found it.
  bool is_cost_known_ = true;
  std::vector<std::set<size_t>> tried_;  // By site.
};

}  // namespace

plan::Plan PredictedPlan(const models::Predictor& predictor, env::Problem& problem) {
  return PlanFor(PredictionFor(predictor, FeaturesOf(problem), problem), problem);
}

void FollowPredictor(const models::Predictor& predictor, ProgramEvaluator& evaluator, int tries) {
  PredictorFollower(predictor, evaluator, tries).Follow();
}

}  // namespace passgym::search
