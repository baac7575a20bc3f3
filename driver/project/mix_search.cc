#include "driver/project/mix_search.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace passgym {

Mix MixSearch::Improve(const Pantry& pantry, Mix best, std::span<const Mix> seeds) const {
  std::set<Mix> tried = {best};
  const auto spent = [&] { return static_cast<int>(tried.size()) - 1; };
  const auto challenge = [&](const Mix& mix) {
    if (spent() >= budget || !tried.insert(mix).second) return false;
    on_progress(1.0 * spent() / budget);
    if (compare(mix, best) >= 1 - margin) return false;
    best = mix;
    return true;
  };
  std::vector<double> promise;
  for (const Ingredient& ingredient : pantry.ingredients()) promise.push_back(ingredient.promise);
  for (const Mix& seed : seeds) {
    for (const auto& [group, place] : seed) ++promise[place];
    if (3 * spent() < budget) challenge(seed);
  }
  std::vector<size_t> order(promise.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t place) { return promise[place]; });
  for (bool has_gained = true; has_gained;) {
    has_gained = false;
    for (const size_t place : order) {
      Mix mix = best;
      mix[pantry.ingredients()[place].group] = place;
      has_gained = challenge(mix) || has_gained;
    }
  }
  return best;
}

std::vector<Effect> MixSearch::Prune(const Pantry& pantry, Mix& best) const {
  std::vector<Effect> effects;
  for (const auto& [group, place] : Mix(best)) {
    Mix without = best;
    without.erase(group);
    const double ratio = compare(without, best);
    if (ratio <= 1 + margin) {
      best = without;
    } else {
      effects.push_back({pantry.ingredients()[place].word, ratio - 1});
    }
  }
  std::ranges::stable_sort(effects, std::greater(), &Effect::loss);
  return effects;
}

}  // namespace passgym
