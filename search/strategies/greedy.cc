#include "search/strategies/greedy.h"

#include <algorithm>

#include "search/hyperparameters.h"

namespace passgym::search {
namespace {

struct Turn {
  plan::Choice choice;
  bool is_for_functions;
  bool in_any_slot;
  double weight;
};

std::vector<Turn> TurnsOf(Neighbourhood& neighbourhood, const Evaluation& start) {
  std::vector<Turn> turns;
  const ModuleMoves& module = neighbourhood.module_moves();
  turns.reserve(module.switches().size());
  for (size_t i = 0; i < module.switches().size(); ++i)
    turns.push_back({module.switches()[i], false, false, module.weights()[i]});
  for (const auto& entry : neighbourhood.function_moves().weighted_choices()) {
    if (!start.functions.empty())
      turns.push_back({entry.choice, true, entry.in_any_slot, entry.weight});
  }
  for (const plan::Choice& step : module.steps()) turns.push_back({step, false, true, 0});
  neighbourhood.rng().Shuffle(turns);
  std::ranges::stable_sort(turns, std::greater(), &Turn::weight);
  return turns;
}

Variant VariantFor(Turn turn, const Evaluation& base, Neighbourhood& neighbourhood) {
  if (turn.is_for_functions)
    return neighbourhood.function_moves().Everywhere({turn.choice}, turn.in_any_slot);
  if (turn.in_any_slot)
    turn.choice.slot = neighbourhood.rng().Pick(neighbourhood.evaluator().space().StageSlots());
  return {Move{{base.plan.Flipping({}, turn.choice)}}};
}

}  // namespace

void Greedy::Explore(Neighbourhood& neighbourhood, Evaluation start) {
  const std::vector<Turn> turns = TurnsOf(neighbourhood, start);
  size_t next = 0;
  for (Evaluation base = std::move(start); !turns.empty() && !neighbourhood.Exhausted();) {
    neighbourhood.function_moves().SetBase(base);
    std::vector<Variant> variants(neighbourhood.RoomFor(WholeHyperparameter("round.variants")));
    for (Variant& variant : variants)
      variant = VariantFor(turns[next++ % turns.size()], base, neighbourhood);
    const int before = neighbourhood.evaluator().evaluations();
    std::vector<Credit> credits = neighbourhood.Try(base, variants);
    std::erase_if(credits, [](const Credit& credit) { return credit.gain <= 0; });
    Evaluation all = neighbourhood.Adopt(base, credits);
    // Gains on one function may spoil each other.
    if (all.cost >= base.cost) all = neighbourhood.Adopt(base, neighbourhood.Winners(credits));
    base = neighbourhood.OrBest(all);
    // Once single choices are spent, several at a time may still pay.
    if (neighbourhood.evaluator().evaluations() == before)
      base = neighbourhood.OrBest(neighbourhood.Improve(base, 1));
  }
}

}  // namespace passgym::search
