#include "search/strategies/beam.h"

#include <algorithm>

#include "search/edits.h"
#include "search/logbook.h"
#include "search/population.h"

namespace passgym {
namespace {

constexpr int kFirstWidth = 3;
constexpr int kLargestWidth = 48;
constexpr int kExtensions = 4;  // Of each pipeline, at each level.
constexpr int kLongestRun = 12;
constexpr double kAppendChance = 0.3;
constexpr int kLevelsWithoutGain = 8;

Candidate Extended(Candidate candidate, const Evaluator& evaluator, Rng& rng) {
  if (rng.Chance(kRestagingChance)) candidate = Restaged(candidate, evaluator, rng);
  const int size = static_cast<int>(candidate.size());
  const int place = rng.Chance(kAppendChance) ? size : rng.Between(0, size);
  for (int count = rng.Between(1, kLongestRun); count > 0; --count) {
    candidate.insert(candidate.begin() + place, rng.Between(0, evaluator.action_count() - 1));
  }
  return candidate;
}

}  // namespace

void Beam::Search(Evaluator& evaluator, Rng& rng) {
  Logbook logbook(evaluator);
  for (int width = kFirstWidth; !logbook.Exhausted(); width = std::min(2 * width, kLargestWidth)) {
    const int level_size = width * kExtensions;
    Population beam(logbook.start(), width);
    while (beam.offers_since_gain() < kLevelsWithoutGain * level_size && !logbook.Exhausted()) {
      std::vector<Candidate> level(level_size);
      for (size_t i = 0; i < level.size(); ++i) {
        const Trial& parent = beam.members()[i % beam.members().size()];
        level[i] = Extended(parent.effective, evaluator, rng);
      }
      for (auto next = level.begin(); next != level.end(); ++next) {
        logbook.Foresee({next, level.end()});
        beam.Offer(logbook.Try(*next));
      }
    }
  }
}

}  // namespace passgym
