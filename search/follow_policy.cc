#include "search/follow_policy.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "models/attempts.h"
#include "search/feature_extractor.h"
#include "search/follow_predictor.h"
#include "search/portfolio_plans.h"
#include "search/rollout.h"

namespace passgym::search {
namespace {

constexpr double kModuleShare = 0.35;
// Trying anything by function takes one try for that, and one to combine the best.
constexpr int kFewestFunctionTries = 2;
constexpr int kMostRepeatedEpisodes = 20;

class Follower {
 public:
  Follower(const models::Ranking& policy, env::Problem& problem)
      : policy_(policy),
        problem_(problem),
        extractor_(problem),
        module_(extractor_.OfModule(), policy.modules.plans.size()) {
    if (policy.functions.plans.empty()) return;
    for (const auto& [function, family] : extractor_.graph().Families(extractor_.Left())) {
      models::Attempts attempts(extractor_.OfFunction(function, family),
                                policy.functions.plans.size());
      const size_t first = *attempts.Next(*policy.functions.scorer);
      attempts.Note(first, 0);
      Assign(policy.functions.plans[first], family, assigned_);
      functions_.emplace(function, std::move(attempts));
    }
  }

  plan::Plan Top() const {
    return PlanOf(policy_.modules.plans[*module_.Next(*policy_.modules.scorer)], assigned_);
  }

  void Follow(Evaluator& evaluator, int tries) {
    const int start = evaluator.evaluations();
    const auto left = [&] {
      return evaluator.Exhausted() ? 0 : start + tries - evaluator.evaluations();
    };
    int kept = tries - std::max(1, static_cast<int>(std::lround(kModuleShare * tries)));
    if (functions_.empty() || kept < kFewestFunctionTries) kept = 0;
    while (left() > kept && TryModule(evaluator)) {
    }
    if (best_ != nullptr && !functions_.empty() && left() >= kFewestFunctionTries)
      TryFunctions(evaluator, left() - 1);
    while (left() > 0 && TryModule(evaluator)) {
    }
  }

 private:
  plan::Plan PlanOf(const plan::Plan& module, const FunctionPlans& functions) const {
    return Assemble(module, functions, problem_, extractor_.graph());
  }

  // False if all have been tried.
  bool TryModule(Evaluator& evaluator) {
    const std::optional<size_t> next = module_.Next(*policy_.modules.scorer);
    if (!next) return false;
    const plan::Plan& plan = policy_.modules.plans[*next];
    const double cost = evaluator.Evaluate(Request{PlanOf(plan, assigned_)}).cost;
    module_.Note(*next, models::GainOf(evaluator.baseline_cost(), cost));
    if (cost < best_cost_) {
      best_ = &plan;
      best_cost_ = cost;
    }
    // The fault may lie with a function's choice, which would spoil every try.
    if (best_ == nullptr) assigned_.clear();
    return true;
  }

  // Leaves each function's best plan assigned to it.
  void TryFunctions(Evaluator& evaluator, int rounds) {
    const models::Portfolio& portfolio = policy_.functions;
    const Evaluation base = evaluator.Evaluate(Request{PlanOf(*best_, assigned_), false, true});
    const std::map<std::string, env::Functions> families =
        extractor_.graph().Families(base.functions);
    for (const auto& [function, family] : families)
      functions_.try_emplace(function, extractor_.OfFunction(function, family),
                             portfolio.plans.size());

    const FunctionPlans first = assigned_;
    std::map<std::string, double> best_gains;
    for (; rounds > 0 && evaluator.Remaining() > 1; --rounds) {
      FunctionPlans tried = first;
      std::map<std::string, size_t> picks;
      for (const auto& [function, family] : families) {
        const std::optional<size_t> next = functions_.at(function).Next(*portfolio.scorer);
        if (next) Assign(portfolio.plans[picks[function] = *next], family, tried);
      }
      if (picks.empty()) break;
      const Evaluation evaluation =
          evaluator.Evaluate(Request{PlanOf(*best_, tried).WithFunctionsApart(), false, true});
      const std::map<std::string, double> gains =
          GainsByFunction(base, evaluation, extractor_.graph());
      for (const auto& [function, pick] : picks) {
        functions_.at(function).Note(pick, gains.at(function));
        if (gains.at(function) <= best_gains[function]) continue;
        best_gains[function] = gains.at(function);
        Assign(portfolio.plans[pick], families.at(function), assigned_);
      }
    }
    evaluator.Evaluate(Request{PlanOf(*best_, assigned_)});
  }

  const models::Ranking& policy_;
  const env::Problem& problem_;
  FeatureExtractor extractor_;
  models::Attempts module_;
  std::map<std::string, models::Attempts> functions_;
  FunctionPlans assigned_;
  const plan::Plan* best_ = nullptr;
  double best_cost_ = kRejected;
};

void PlayEpisodes(const models::Stepping& policy, ProgramEvaluator& evaluator, int tries,
                  base::Rng& rng) {
  base::Rng* drawing = nullptr;  // The first episode takes the likeliest actions.
  for (int repeats = 0; tries > 0 && repeats < kMostRepeatedEpisodes && !evaluator.Exhausted();
       drawing = &rng) {
    const int before = evaluator.evaluations();
    evaluator.Evaluate(Request{Rollout(policy, evaluator.problem(), drawing)});
    tries -= evaluator.evaluations() - before;
    repeats = evaluator.evaluations() == before ? repeats + 1 : 0;
  }
}

// A policy may name a pass of a plugin, or one that another LLVM had.
template <typename Work>
auto Blaming(const models::Policy& policy, const Work& work) try {
  return work();
} catch (const base::InputError& error) {
  throw base::InputError(
      std::format("{}, trained with LLVM {}: {}", policy.name, policy.llvm, error.what()));
}

}  // namespace

void CheckPolicySuits(const models::Policy& policy, const env::Objective& objective) {
  if (env::FindObjective(policy.objective).goal == objective.goal) return;
  throw base::InputError(std::format("{}: a policy for {} cannot serve the objective {}",
                                     policy.name, policy.objective, objective.name));
}

std::string LlvmWarning(const models::Policy& policy, const std::string& llvm) {
  const auto release = [](std::string_view version) {
    return version.substr(0, version.rfind('.'));
  };
  if (release(policy.llvm) == release(llvm)) return "";
  return std::format(
      "warning: the policy {} was trained with LLVM {} and this is {}, so it may choose less well",
      policy.name, policy.llvm, llvm);
}

void FollowPolicy(const models::Policy& policy, ProgramEvaluator& evaluator, int tries,
                  base::Rng& rng) {
  CheckPolicySuits(policy, evaluator.problem().objective());
  if (tries <= 0) return;
  Blaming(policy, [&] {
    if (const auto* ranking = std::get_if<models::Ranking>(&policy.body)) {
      Follower(*ranking, evaluator.problem()).Follow(evaluator, tries);
    } else if (const auto* predictor = std::get_if<models::Predictor>(&policy.body)) {
      FollowPredictor(*predictor, evaluator, tries);
    } else {
      PlayEpisodes(std::get<models::Stepping>(policy.body), evaluator, tries, rng);
    }
  });
}

plan::Plan TopPlan(const models::Policy& policy, env::Problem& problem) {
  CheckPolicySuits(policy, problem.objective());
  const auto* ranking = std::get_if<models::Ranking>(&policy.body);
  return Blaming(policy, [&] {
    if (const auto* predictor = std::get_if<models::Predictor>(&policy.body))
      return PredictedPlan(*predictor, problem);
    return ranking != nullptr ? Follower(*ranking, problem).Top()
                              : Rollout(std::get<models::Stepping>(policy.body), problem);
  });
}

void PolicyStrategy::Search(Evaluator& evaluator, base::Rng& rng) {
  evaluator.HoldBack(0);
  FollowPolicy(*policy_, dynamic_cast<ProgramEvaluator&>(evaluator), evaluator.Remaining(), rng);
  evaluator.Finish();
}

}  // namespace passgym::search
