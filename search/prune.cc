#include "search/prune.h"

#include <algorithm>

#include "search/hyperparameters.h"

namespace passgym::search {
namespace {

// The opening's steps count first.
ptrdiff_t PartsToPrune(const plan::Plan& plan) {
  return std::ssize(plan.opening) + std::ssize(plan.module());
}

plan::Plan WithoutPart(plan::Plan plan, ptrdiff_t place) {
  if (place < std::ssize(plan.opening)) {
    plan.opening.erase(plan.opening.begin() + place);
  } else {
    plan.Remove({}, plan::Choice(plan.module()[place - plan.opening.size()]));
  }
  return plan;
}

}  // namespace

void Prune(Evaluator& evaluator) {
  // From the end, so that tries resume from a prefix that is already priced.
  for (ptrdiff_t place = PartsToPrune(evaluator.best()) - 1; place >= 0 && !evaluator.Exhausted();
       place = std::min(place, PartsToPrune(evaluator.best())) - 1) {
    const Evaluation best{.plan = evaluator.best(), .cost = evaluator.best_cost()};
    // What is left to try, if no part can go.
    evaluator.Foresee([&, next = place]() mutable {
      return next >= 0 ? std::optional(WithoutPart(best.plan, next--)) : std::nullopt;
    });
    evaluator.Evaluate(Request{.plan = WithoutPart(best.plan, place), .parent = &best});
  }
}

void SearchAndPrune(Strategy& strategy, Evaluator& evaluator, base::Rng& rng) {
  evaluator.HoldBack(Hyperparameter("tune.pruning_share"));
  strategy.Search(evaluator, rng);
  evaluator.HoldBack(0);
  Prune(evaluator);
}

}  // namespace passgym::search
