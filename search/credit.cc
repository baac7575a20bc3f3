#include "search/credit.h"

#include <algorithm>

#include "base/invariant.h"

namespace passgym::search {
namespace {

double CostOf(const env::Functions& functions, const service::FunctionCosts& costs) {
  double total = 0;
  for (const std::string& function : functions) {
    if (const auto found = costs.find(function); found != costs.end()) total += found->second;
  }
  return total;
}

void Tie(const env::Functions& functions, std::vector<Credit>& credits) {
  Credit tied{.reach = functions};
  std::erase_if(credits, [&](Credit& credit) {
    if (!env::Overlap(credit.reach, functions)) return false;
    tied.reach.merge(credit.reach);
    std::ranges::move(credit.moves, std::back_inserter(tied.moves));
    return true;
  });
  if (!tied.moves.empty()) credits.push_back(std::move(tied));
}

}  // namespace

std::vector<Credit> AssignCredit(const Variant& moves, const Evaluation& before,
                                 const Evaluation& after, const env::CallGraph& graph) {
  base::Assert(!before.failed() && !after.failed());
  if (moves.size() == 1 && moves.front().reach.empty())
    return {{moves, {}, before.cost - after.cost, before.cost}};
  std::vector<Credit> credits;
  credits.reserve(moves.size());
  for (const Move& move : moves) credits.push_back({{move}, move.reach});
  for (const auto& [with, without] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    for (const auto& [function, cost] : with->functions) {
      if (without->functions.contains(function)) continue;
      env::Functions affected = graph.Hosts(function, without->functions);
      affected.insert(function);
      Tie(affected, credits);
    }
  }
  for (Credit& credit : credits) {
    credit.cost = CostOf(credit.reach, before.functions);
    credit.gain = credit.cost - CostOf(credit.reach, after.functions);
  }
  return credits;
}

Variant MovesTo(const plan::Plan& plan, const Evaluation& parent, const env::CallGraph& graph) {
  const std::vector<plan::Edit> edits = plan::EditsBetween(parent.plan, plan);
  const bool keeps_opening = plan.opening == parent.plan.opening;
  if (!keeps_opening || plan.module() != parent.plan.module() || parent.functions.empty())
    return {{edits, keeps_opening ? std::nullopt : std::optional(plan.opening)}};
  std::map<std::string, Credit> by_function;
  for (const plan::Edit& edit : edits) {
    const std::string& function = edit.site.function;
    Credit& credit = by_function[function];
    credit.moves.resize(1);
    credit.moves.front().edits.push_back(edit);
    credit.reach.insert(function);
    const plan::Decision* decision = edit.choice.decision();
    const bool is_for_callers =
        decision != nullptr && decision->form == plan::Form::kInlining && edit.site.number == 0;
    if (is_for_callers || !parent.functions.contains(function))
      credit.reach.merge(graph.Hosts(function, parent.functions));
  }
  std::vector<Credit> groups;
  for (const auto& [function, credit] : by_function) {
    groups.push_back(credit);
    Tie(credit.reach, groups);
  }
  Variant moves;
  for (const Credit& group : groups) {
    Move& joined =
        moves.emplace_back(Move{.purpose = Move::Purpose::kAnySlot, .reach = group.reach});
    for (const Move& move : group.moves)
      std::ranges::copy(move.edits, std::back_inserter(joined.edits));
    joined.function = *std::ranges::max_element(group.reach, {}, [&](const std::string& function) {
      return CostOf({function}, parent.functions);
    });
  }
  return moves;
}

}  // namespace passgym::search
