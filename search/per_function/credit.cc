#include "search/per_function/credit.h"

#include <algorithm>

namespace passgym {
namespace {

double CostOf(const Functions& functions, const FunctionCosts& costs) {
  double total = 0;
  for (const std::string& function : functions) {
    if (const auto found = costs.find(function); found != costs.end()) total += found->second;
  }
  return total;
}

void Tie(const Functions& functions, std::vector<Credit>& credits) {
  Credit tied{.reach = functions};
  std::erase_if(credits, [&](Credit& credit) {
    if (!Overlap(credit.reach, functions)) return false;
    tied.reach.merge(credit.reach);
    std::ranges::move(credit.moves, std::back_inserter(tied.moves));
    return true;
  });
  if (!tied.moves.empty()) credits.push_back(std::move(tied));
}

}  // namespace

std::vector<Credit> ShareOut(const std::vector<Move>& moves, const FunctionCosts& before,
                             const FunctionCosts& after, const CallGraph& graph) {
  std::vector<Credit> credits;
  credits.reserve(moves.size());
  for (const Move& move : moves) credits.push_back({{move}, move.reach});
  for (const auto& [with, without] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    for (const auto& [function, cost] : *with) {
      if (without->contains(function)) continue;
      Functions affected = graph.Hosts(function, *without);
      affected.insert(function);
      Tie(affected, credits);
    }
  }
  for (Credit& credit : credits) {
    credit.gain = CostOf(credit.reach, before) - CostOf(credit.reach, after);
  }
  return credits;
}

}  // namespace passgym
