#include "search/strategies/surrogate.h"

#include <utility>

#include "search/cost_model.h"
#include "search/edits.h"
#include "search/logbook.h"
#include "search/population.h"

namespace passgym {
namespace {

constexpr int kLeaders = 4;
constexpr int kTournament = 4;
constexpr double kOptimism = 1.5;  // Deviations below the mean.
constexpr int kOffersWithoutGain = 200;

struct Proposal {
  Trial parent;
  Candidate candidate;
};

}  // namespace

void Surrogate::Search(Evaluator& evaluator, Rng& rng) {
  Logbook logbook(evaluator);
  CostModel model(evaluator);
  while (!logbook.Exhausted()) {
    Population leaders(logbook.start(), kLeaders);
    const auto propose = [&] {
      Proposal best{.parent = leaders.Tournament(kTournament, rng)};
      double lowest = kRejected;
      for (int i = 0; i < options_.proposals; ++i) {
        Candidate child = Mutated(best.parent.effective, evaluator, rng);
        const auto [mean, deviation] = model.Predict(best.parent.effective, child);
        if (const double bound = mean - kOptimism * deviation; bound < lowest) {
          lowest = bound;
          best.candidate = std::move(child);
        }
      }
      return best;
    };
    logbook.Run(propose, [&](const Proposal& proposal, const Trial& trial) {
      model.Learn(proposal.parent, proposal.candidate, trial.cost);
      leaders.Offer(trial);
      return leaders.offers_since_gain() < kOffersWithoutGain;
    });
  }
}

}  // namespace passgym
