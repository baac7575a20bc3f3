#include "search/openings.h"

#include <algorithm>

namespace passgym {

void TryOpenings(Evaluator& evaluator) {
  const std::vector<std::vector<std::string_view>> openings = {
      {"baseline-early", "baseline-simplify", "baseline-late"},
      {"sroa", "simplifycfg", "early-cse"},
  };
  const std::vector<Action>& actions = evaluator.actions();
  for (const std::vector<std::string_view>& names : openings) {
    Candidate candidate;
    for (const std::string_view name : names) {
      const auto action = std::ranges::find(actions, name, &Action::name);
      if (action != actions.end()) candidate.push_back(static_cast<int>(action - actions.begin()));
    }
    if (candidate.size() == names.size()) evaluator.Evaluate(candidate);
  }
}

}  // namespace passgym
