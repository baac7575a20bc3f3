#include "search/prune.h"

#include <algorithm>

namespace passgym {

void Prune(Evaluator& evaluator) {
  // From the end, so that every try resumes from a prefix that is already priced.
  for (auto place = std::ssize(evaluator.best()) - 1; place >= 0 && !evaluator.Exhausted();
       place = std::min(place, std::ssize(evaluator.best())) - 1) {
    std::vector<Candidate> shorter;  // What is left to try, if no step can go.
    for (auto gap = place; gap >= 0; --gap) {
      Candidate& candidate = shorter.emplace_back(evaluator.best());
      candidate.erase(candidate.begin() + gap);
    }
    evaluator.Foresee(shorter);
    evaluator.Evaluate(shorter.front());
  }
}

}  // namespace passgym
