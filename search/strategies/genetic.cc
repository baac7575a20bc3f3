#include "search/strategies/genetic.h"

#include "search/crossover.h"
#include "search/hyperparameters.h"
#include "search/population.h"

namespace passgym::search {
namespace {

plan::Plan Crossed(const Evaluation& first, const Evaluation& second, const env::CallGraph& graph,
                   base::Rng& rng) {
  plan::Plan child = Crossover(first.plan.ForModuleAlone(), second.plan.ForModuleAlone(), rng);
  for (const auto& entry : first.plan.choices) {
    if (entry.first != plan::Site()) child.choices.insert(entry);
  }
  plan::Plan others = second.plan;
  others.opening = first.plan.opening;
  others.choices.erase(plan::Site());
  others.choices.merge(first.plan.ForModuleAlone().choices);
  if (first.functions.empty() || second.functions.empty()) return child;
  for (const Credit& credit : AssignCredit(MovesTo(others, first, graph), first, second, graph)) {
    if (credit.gain > 0) child = With(std::move(child), credit.moves);
  }
  return child;
}

}  // namespace

void Genetic::Explore(Neighbourhood& neighbourhood, Evaluation start) {
  base::Rng& rng = neighbourhood.rng();
  const int entrants = WholeHyperparameter("genetic.tournament");
  Population population(std::move(start), WholeHyperparameter("genetic.population"));
  while (!neighbourhood.Exhausted()) {
    Evaluation child = population.Tournament(entrants, rng);
    if (rng.Chance(Hyperparameter("genetic.crossover_chance"))) {
      const env::CallGraph& graph = neighbourhood.evaluator().space().graph;
      const Evaluation crossed = neighbourhood.Evaluate(
          Crossed(child, population.Tournament(entrants, rng), graph, rng), &child);
      if (!crossed.failed()) child = crossed;
    }
    population.Offer(neighbourhood.Improve(child, WholeHyperparameter("genetic.variants")));
  }
}

}  // namespace passgym::search
