#include "search/strategies/genetic.h"

#include <algorithm>
#include <span>

#include "search/edits.h"
#include "search/logbook.h"
#include "search/population.h"

namespace passgym {
namespace {

constexpr int kPopulation = 12;
constexpr int kFounders = 24;  // Mutations of the baseline, before any breeding.
constexpr int kTournament = 4;
constexpr double kCrossoverChance = 0.5;
constexpr int kMostEditsAfterCrossover = 4;
constexpr int kOffersBeforeRestart = 200;

using Steps = std::span<const int>;

struct Child {
  Candidate candidate;
};

// Appends all of one or of the other, or the start of the first and the end of the second.
void Splice(Steps first, Steps second, Rng& rng, Candidate& child) {
  if (rng.Chance(0.5)) {
    (rng.Chance(0.5) ? first : second) = {};
  } else {
    first = first.first(rng.Below(first.size() + 1));
    second = second.last(rng.Below(second.size() + 1));
  }
  for (const Steps part : {first, second}) child.insert(child.end(), part.begin(), part.end());
}

Candidate Crossed(Steps first, Steps second, const Evaluator& evaluator, Rng& rng) {
  const auto is_joint = [&](int action) { return IsFromBaseline(action, evaluator); };
  const auto first_joint = std::ranges::find_if(first, is_joint);
  const auto second_joint = std::ranges::find_if(second, is_joint);
  Candidate child;
  if (first_joint == first.end() || second_joint == second.end()) {
    Splice(first, second, rng, child);
    return child;
  }
  Splice({first.begin(), first_joint}, {second.begin(), second_joint}, rng, child);
  child.push_back(*first_joint);
  Splice({first_joint + 1, first.end()}, {second_joint + 1, second.end()}, rng, child);
  return child;
}

void Evolve(const Evaluator& evaluator, Logbook& logbook, Rng& rng) {
  Population population(logbook.start(), kPopulation);
  int births = 0;
  const auto breed = [&]() -> Child {
    if (births++ < kFounders) return {Mutated(logbook.start().effective, evaluator, rng)};
    const Candidate& first = population.Tournament(kTournament, rng).effective;
    if (!rng.Chance(kCrossoverChance)) return {Mutated(first, evaluator, rng)};
    const Candidate& second = population.Tournament(kTournament, rng).effective;
    const Candidate crossed = Crossed(first, second, evaluator, rng);
    return {Mutated(crossed, evaluator, rng, kMostEditsAfterCrossover)};
  };
  logbook.Run(breed, [&](const Child&, const Trial& trial) {
    population.Offer(trial);
    return population.offers_since_gain() < kOffersBeforeRestart;
  });
}

}  // namespace

void Genetic::Search(Evaluator& evaluator, Rng& rng) {
  Logbook logbook(evaluator);
  while (!logbook.Exhausted()) Evolve(evaluator, logbook, rng);
}

}  // namespace passgym
