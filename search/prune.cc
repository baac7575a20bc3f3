#include "search/prune.h"

#include <algorithm>

namespace passgym {

void Prune(Evaluator& evaluator) {
  // From the end, so that every try resumes from a prefix that is already priced.
  for (auto place = std::ssize(evaluator.best()) - 1; place >= 0 && !evaluator.Exhausted();
       place = std::min(place, std::ssize(evaluator.best())) - 1) {
    Candidate shorter = evaluator.best();
    shorter.erase(shorter.begin() + place);
    evaluator.Evaluate(shorter);
  }
}

}  // namespace passgym
