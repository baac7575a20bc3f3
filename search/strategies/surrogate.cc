#include "search/strategies/surrogate.h"

#include <algorithm>

#include "search/gain_model.h"

namespace passgym::search {
namespace {

// The most promising for the module, or for each function.
Variant MostPromising(const Variant& moves, const GainModel& model) {
  const double optimism = Hyperparameter("surrogate.optimism");
  std::multimap<double, const Move*, std::greater<>> by_bound;
  for (const Move& move : moves) {
    const auto [mean, deviation] = model.Predict(move);
    by_bound.emplace(mean + optimism * deviation, &move);
  }
  Variant chosen;
  env::Functions taken;
  for (const auto& [bound, move] : by_bound) {
    if (move->reach.empty()) return {*move};
    if (env::Overlap(move->reach, taken)) continue;
    taken.insert(move->reach.begin(), move->reach.end());
    chosen.push_back(*move);
  }
  return chosen;
}

}  // namespace

void Surrogate::Explore(Neighbourhood& neighbourhood, Evaluation start) {
  GainModel model;
  for (Evaluation base = std::move(start); !neighbourhood.Exhausted();) {
    std::vector<Variant> variants;
    for (int i = 0; i < std::max(proposals_, 1); ++i) {
      const std::vector<Variant> drawn =
          neighbourhood.Draw(base, WholeHyperparameter("round.variants"));
      variants.resize(std::max(variants.size(), drawn.size()));
      for (size_t j = 0; j < drawn.size(); ++j)
        std::ranges::copy(drawn[j], std::back_inserter(variants[j]));
    }
    for (Variant& variant : variants) variant = MostPromising(variant, model);
    const std::vector<Credit> credits = neighbourhood.Try(base, variants);
    for (const Credit& credit : credits) {
      for (const Move& move : credit.moves) model.Learn(move, credit.gain);
    }
    base = neighbourhood.OrBest(neighbourhood.Adopt(base, neighbourhood.Winners(credits)));
  }
}

}  // namespace passgym::search
