#include "search/strategies/knob_search.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "search/crossover.h"
#include "search/hyperparameters.h"
#include "search/local_search.h"

namespace passgym::search {
namespace {

double KnobSetting(const char* name) { return Hyperparameter(std::string("knobs.") + name); }

struct Offspring {
  Evaluation parent;
  plan::Plan plan;
  std::vector<size_t> turned;  // The switches that its parent lacks.
};

class Evolution {
 public:
  Evolution(Evaluator& evaluator, base::Rng& rng)
      : evaluator_(evaluator),
        rng_(rng),
        moves_(evaluator.space(), rng),
        weights_(moves_.weights()) {}

  void Run() {
    const Evaluation opening = BestOpening();
    if (weights_.empty() && moves_.steps().empty()) return;
    for (int turn = 0; !evaluator_.Exhausted(); ++turn) {
      // One outcome seldom changes the next few draws.
      evaluator_.Foresee([&, weights = weights_, rng = rng_, next = turn]() mutable {
        const Offspring offspring = Breed(next++, opening, weights, rng);
        Reweigh(weights, offspring, kRejected);
        return offspring.plan;
      });
      const Offspring offspring = Breed(turn, opening, weights_, rng_);
      Reweigh(
          weights_, offspring,
          evaluator_.Evaluate(Request{.plan = offspring.plan, .parent = &offspring.parent}).cost);
    }
  }

 private:
  // Specialisation and fast math open the way for other choices, so they count even at a loss.
  Evaluation BestOpening() {
    Evaluation opening = evaluator_.Evaluate(Request{plan::Plan::Baseline()});
    const env::Space& space = evaluator_.space();
    if (const Evaluation usual = evaluator_.Evaluate(Request{UsualPlan(space)}); !usual.failed())
      opening = usual;
    for (const std::string_view name : {plan::kSpecializeAction, plan::kProfileAction}) {
      if (space.Find(name) == nullptr) continue;
      Request request{.plan = opening.plan, .parent = &opening};
      request.plan.Add({}, {std::string(name)});
      const double cost = evaluator_.Evaluate(request).cost;
      if (cost < (name == plan::kSpecializeAction ? kRejected : opening.cost))
        opening = {.plan = request.plan, .cost = cost};
    }
    return opening;
  }

  Offspring Breed(int turn, const Evaluation& opening, std::vector<double>& weights,
                  base::Rng& rng) const {
    if (turn < KnobSetting("first_variations")) return Vary({opening, opening.plan}, weights, rng);
    const Evaluation parent = Leader(rng);
    if (rng.Chance(KnobSetting("crossover_chance")))
      return {parent, Crossover(parent.plan, Leader(rng).plan, rng)};
    Offspring child{parent, parent.plan};
    if (rng.Chance(KnobSetting("drop_chance")) && !parent.plan.module().empty())
      child.plan.Remove({}, rng.Pick(parent.plan.module()));
    return Vary(std::move(child), weights, rng);
  }

  Offspring Vary(Offspring child, std::vector<double>& weights, base::Rng& rng) const {
    if (weights.empty() || (!moves_.steps().empty() && rng.Chance(KnobSetting("pass_chance")))) {
      child.plan =
          With(child.plan, {moves_.NewSteps(WholeHyperparameter("knobs.most_passes"), rng)});
      return child;
    }
    const double total = std::reduce(weights.begin(), weights.end());
    for (double& weight : weights) weight = total > 0 ? weight / total : 1;
    for (int count = rng.Between(1, std::max(WholeHyperparameter("knobs.most_turns"), 1));
         count > 0; --count) {
      const size_t drawn = rng.Weighted(weights);
      if (child.plan.Has({}, moves_.switches()[drawn])) continue;
      child.plan.Add({}, moves_.switches()[drawn]);
      child.turned.push_back(drawn);
    }
    return child;
  }

  static void Reweigh(std::vector<double>& weights, const Offspring& offspring, double cost) {
    const double before = offspring.parent.cost;
    const bool gains = cost < KnobSetting("clear_gain") * before;
    for (const size_t turned : offspring.turned)
      weights[turned] *= KnobSetting(cost == before ? "after_no_change"
                                     : gains        ? "after_gain"
                                                    : "after_loss");
  }

  // A policy's plan has its choices among its steps.
  Evaluation Leader(base::Rng& rng) const {
    const auto& leaders = evaluator_.leaders();
    auto leader = leaders.begin();
    while (std::next(leader) != leaders.end() && rng.Chance(KnobSetting("next_leader_chance")))
      ++leader;
    return {.plan = leader->second.WithStepsInSlots(), .cost = leader->first};
  }

  Evaluator& evaluator_;
  base::Rng& rng_;
  ModuleMoves moves_;
  std::vector<double> weights_;  // That the switches have earned.
};

}  // namespace

void KnobSearch::Search(Evaluator& evaluator, base::Rng& rng) { Evolution(evaluator, rng).Run(); }

}  // namespace passgym::search
