#include "search/strategies/annealing.h"

#include <cmath>

#include "search/hyperparameters.h"

namespace passgym::search {

void Annealing::Explore(Neighbourhood& neighbourhood, Evaluation start) {
  const double first = Hyperparameter("annealing.first_temperature");
  const double last = Hyperparameter("annealing.last_temperature");
  for (Evaluation base = std::move(start); !neighbourhood.Exhausted();) {
    const double done = neighbourhood.evaluator().FractionDone();
    const double temperature = std::pow(first, 1 - done) * std::pow(last, done);
    std::vector<Credit> credits =
        neighbourhood.Try(base, neighbourhood.Draw(base, WholeHyperparameter("round.variants")));
    std::vector<Credit> accepted = neighbourhood.Winners(credits);
    env::Functions taken;
    for (const Credit& credit : accepted) taken.insert(credit.reach.begin(), credit.reach.end());
    for (Credit& credit : credits) {
      // Several losses of the module's would add up.
      if (credit.gain >= 0 ||
          (credit.reach.empty() ? !accepted.empty() : env::Overlap(credit.reach, taken)) ||
          !neighbourhood.rng().Chance(std::exp(credit.gain / (credit.cost * temperature))))
        continue;
      taken.insert(credit.reach.begin(), credit.reach.end());
      accepted.push_back(std::move(credit));
    }
    base = neighbourhood.Adopt(base, accepted);
  }
}

}  // namespace passgym::search
