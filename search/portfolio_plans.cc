#include "search/portfolio_plans.h"

#include "models/attempts.h"
#include "plan/safe_passes.h"
#include "search/credit.h"
#include "search/hyperparameters.h"

namespace passgym::search {

void Assign(const plan::Plan& plan, const env::Functions& family, FunctionPlans& plans) {
  for (const std::string& member : family) plans[member] = &plan;
}

plan::Plan Assemble(const plan::Plan& module, const FunctionPlans& functions,
                    const env::Problem& problem, const env::CallGraph& graph) {
  plan::Plan plan{module.opening};
  std::erase_if(plan.opening, plan::AreLeftOut);
  const auto add = [&](const plan::Site& site, const plan::Choices& choices) {
    for (const plan::Choice& choice : choices) {
      if (!plan::AreLeftOut(choice.name) && env::Suits(choice, problem, graph.functions()))
        plan.Append(site, choice);
    }
  };
  if (!problem.liberties().fast_math.empty()) plan.AddFastMath();
  add({}, module.module());
  for (const plan::Choice& choice : SureChoices(problem.objective().goal)) {
    if (env::Suits(choice, problem)) plan.Add({}, choice);
  }
  for (const auto& [function, own] : functions) {
    const auto facts = graph.functions().find(function);
    const int loops = facts != graph.functions().end() ? facts->second.loops : 0;
    for (const auto& [site, choices] : own->choices) {
      if (site.number <= loops) add({function, "", site.number}, choices);
    }
  }
  return plan;
}

std::map<std::string, double> GainsByFunction(const Evaluation& before, const Evaluation& after,
                                              const env::CallGraph& graph) {
  Variant moves;
  std::map<std::string, double> gains;
  for (const auto& [function, cost] : before.functions) {
    moves.push_back({.function = function, .reach = {function}});
    gains[function] = after.failed() ? models::kWorstGain : 0;
  }
  if (after.failed() || moves.empty()) return gains;
  for (const Credit& credit : AssignCredit(moves, before, after, graph)) {
    const std::string& function = credit.moves.front().function;
    const double cost = before.functions.at(function);
    if (credit.moves.size() == 1) gains[function] = models::GainOf(cost, cost - credit.gain);
  }
  return gains;
}

}  // namespace passgym::search
