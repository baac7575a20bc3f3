#include "search/openings.h"

namespace passgym {

void TryOpenings(Evaluator& evaluator) {
  const std::vector<std::vector<std::string_view>> openings = {
      {"baseline-early", "baseline-simplify", "baseline-late"},
      {"sroa", "simplifycfg", "early-cse"},
      {kFastMathAction, kBaselineAction},
  };
  for (const std::vector<std::string_view>& names : openings) {
    Candidate candidate;
    for (const std::string_view name : names) {
      if (const std::optional<int> action = evaluator.Find(name)) candidate.push_back(*action);
    }
    if (candidate.size() == names.size()) evaluator.Evaluate(candidate);
  }
}

}  // namespace passgym
