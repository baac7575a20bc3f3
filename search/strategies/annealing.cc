#include "search/strategies/annealing.h"

#include <cmath>

#include "search/edits.h"
#include "search/logbook.h"

namespace passgym {
namespace {

// A candidate that is worse by this fraction is accepted one time in e.
constexpr double kFirstTemperature = 0.005;
constexpr double kLastTemperature = 0.0003;

}  // namespace

void Annealing::Search(Evaluator& evaluator, Rng& rng) {
  Logbook logbook(evaluator);
  Trial current = logbook.start();
  Rng luck(rng.Next());  // Apart from the edits, so that those can be foreseen.
  const auto next = [&](Rng& dice) { return Mutated(current.effective, evaluator, dice); };
  while (!logbook.Exhausted()) {
    const double temperature = kFirstTemperature * std::pow(kLastTemperature / kFirstTemperature,
                                                            evaluator.FractionDone());
    const double limit = current.cost * std::pow(1 - luck.Uniform(), -temperature);
    logbook.Foresee(next, rng);
    const Trial& trial = logbook.Try(next(rng));
    const bool is_detour =
        trial.state == current.state && trial.effective.size() >= current.effective.size();
    if (trial.cost <= limit && !is_detour) current = trial;
  }
}

}  // namespace passgym
