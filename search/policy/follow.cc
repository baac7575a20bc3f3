#include "search/policy/follow.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "models/attempts.h"
#include "search/policy/cook.h"
#include "search/policy/features.h"
#include "search/policy/rollout.h"

namespace passgym {
namespace {

constexpr double kModuleShare = 0.35;
// Trying anything by function takes one try for that, and one to combine the best.
constexpr int kFewestFunctionTries = 2;
constexpr int kMostRepeatedEpisodes = 20;

class Follower {
 public:
  Follower(const Ranking& policy, Problem& problem)
      : policy_(policy),
        survey_(problem),
        cook_(problem, survey_.graph()),
        module_(survey_.OfModule(), policy.modules.recipes.size()) {
    if (policy.functions.recipes.empty()) return;
    for (const auto& [function, family] : cook_.Families(survey_.Left())) {
      Attempts attempts(survey_.OfFunction(function, family), policy.functions.recipes.size());
      const size_t first = *attempts.Next(*policy.functions.scorer);
      attempts.Note(first, 0);
      Serve(policy.functions.recipes[first].tweaks, family, menu_);
      functions_.emplace(function, std::move(attempts));
    }
  }

  Pipeline Top() const {
    return cook_.Prepare(policy_.modules.recipes[*module_.Next(*policy_.modules.scorer)], menu_)
        .Spell();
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
  // False if all have been tried.
  bool TryModule(Evaluator& evaluator) {
    const std::optional<size_t> next = module_.Next(*policy_.modules.scorer);
    if (!next) return false;
    const Recipe& recipe = policy_.modules.recipes[*next];
    const double cost = evaluator.Appraise(Query{cook_.Prepare(recipe, menu_).Spell()}).cost;
    module_.Note(*next, GainOf(evaluator.baseline_cost(), cost));
    if (cost < best_cost_) {
      best_ = &recipe;
      best_cost_ = cost;
    }
    // The fault may lie with a tweak, which would spoil every try.
    if (best_ == nullptr) menu_.clear();
    return true;
  }

  // Leaves each function's best tweaks on the menu.
  void TryFunctions(Evaluator& evaluator, int rounds) {
    const Portfolio& portfolio = policy_.functions;
    const FunctionCosts base =
        evaluator.Appraise(Query{cook_.Prepare(*best_, menu_).Spell(), false, true}).functions;
    const std::map<std::string, Functions> families = cook_.Families(base);
    for (const auto& [function, family] : families)
      functions_.try_emplace(function, survey_.OfFunction(function, family),
                             portfolio.recipes.size());

    const Menu first = menu_;
    std::map<std::string, double> best_gains;
    for (; rounds > 0 && evaluator.Remaining() > 1; --rounds) {
      Menu menu = first;
      std::map<std::string, size_t> picks;
      for (const auto& [function, family] : families) {
        const std::optional<size_t> next = functions_.at(function).Next(*portfolio.scorer);
        if (next) Serve(portfolio.recipes[picks[function] = *next].tweaks, family, menu);
      }
      if (picks.empty()) break;
      const Appraisal appraisal = evaluator.Appraise(
          Query{cook_.Prepare(*best_, menu).WithFunctionsApart().Spell(), false, true});
      const std::map<std::string, double> gains = cook_.Gains(base, appraisal);
      for (const auto& [function, recipe] : picks) {
        functions_.at(function).Note(recipe, gains.at(function));
        if (gains.at(function) <= best_gains[function]) continue;
        best_gains[function] = gains.at(function);
        Serve(portfolio.recipes[recipe].tweaks, families.at(function), menu_);
      }
    }
    evaluator.Appraise(Query{cook_.Prepare(*best_, menu_).Spell()});
  }

  const Ranking& policy_;
  Survey survey_;
  Cook cook_;
  Attempts module_;
  std::map<std::string, Attempts> functions_;
  Menu menu_;
  const Recipe* best_ = nullptr;
  double best_cost_ = kRejected;
};

void PlayEpisodes(const Stepping& policy, Evaluator& evaluator, int tries, Rng& rng) {
  Rng* dice = nullptr;
  for (int repeats = 0; tries > 0 && repeats < kMostRepeatedEpisodes && !evaluator.Exhausted();
       dice = &rng) {
    const int before = evaluator.evaluations();
    evaluator.Appraise(Query{Rollout(policy, evaluator.problem(), dice)});
    tries -= evaluator.evaluations() - before;
    repeats = evaluator.evaluations() == before ? repeats + 1 : 0;
  }
}

// A policy may name a pass of a plugin, or one that another LLVM had.
template <typename Work>
auto Blaming(const Policy& policy, const Work& work) try {
  return work();
} catch (const InputError& error) {
  throw InputError(
      std::format("{}, trained with LLVM {}: {}", policy.name, policy.llvm, error.what()));
}

}  // namespace

void CheckPolicySuits(const Policy& policy, const Objective& objective) {
  if (FindObjective(policy.objective).goal == objective.goal) return;
  throw InputError(std::format("{}: a policy for {} cannot serve the objective {}", policy.name,
                               policy.objective, objective.name));
}

std::string LlvmWarning(const Policy& policy, const std::string& llvm) {
  const auto release = [](std::string_view version) {
    return version.substr(0, version.rfind('.'));
  };
  if (release(policy.llvm) == release(llvm)) return "";
  return std::format(
      "warning: the policy {} was trained with LLVM {} and this is {}, so it may choose less well",
      policy.name, policy.llvm, llvm);
}

void FollowPolicy(const Policy& policy, Evaluator& evaluator, int tries, Rng& rng) {
  CheckPolicySuits(policy, evaluator.objective());
  if (tries <= 0) return;
  Blaming(policy, [&] {
    if (const auto* ranking = std::get_if<Ranking>(&policy.body)) {
      Follower(*ranking, evaluator.problem()).Follow(evaluator, tries);
    } else {
      PlayEpisodes(std::get<Stepping>(policy.body), evaluator, tries, rng);
    }
  });
}

Pipeline TopPipeline(const Policy& policy, Problem& problem) {
  CheckPolicySuits(policy, problem.objective());
  const auto* ranking = std::get_if<Ranking>(&policy.body);
  return Blaming(policy, [&] {
    return ranking != nullptr ? Follower(*ranking, problem).Top()
                              : Rollout(std::get<Stepping>(policy.body), problem);
  });
}

void PolicyStrategy::Search(Evaluator& evaluator, Rng& rng) {
  evaluator.HoldBack(0);
  FollowPolicy(*policy_, evaluator, evaluator.Remaining(), rng);
  evaluator.Finish();
}

}  // namespace passgym
