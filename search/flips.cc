#include "search/flips.h"

#include <algorithm>
#include <numeric>

#include "search/hyperparameters.h"

namespace passgym::search {

using models::SiteRole;

models::ProgramFeatures FeaturesOf(env::Problem& problem) {
  service::Session unguarded(problem.service(), problem.unit());
  return models::ProgramFeatures::Parse(unguarded.Read(service::View::kProgramFeatures));
}

models::Prediction PredictionFor(const models::Predictor& predictor,
                                 models::ProgramFeatures features, const env::Problem& problem) {
  return {predictor, std::move(features),
          [&](const plan::Choice& choice) { return env::Suits(choice, problem); }};
}

bool MayYetBeInlined(const std::string& function, const Evaluation& evaluation) {
  return static_cast<double>(evaluation.facts.at(function).instructions) <
         Hyperparameter("function_moves.inlinable");
}

FlipTrier::FlipTrier(const models::Prediction& base, const Evaluation& evaluation,
                     Evaluator& evaluator, base::Rng& rng)
    : base_(base), evaluation_(evaluation), evaluator_(evaluator), rng_(rng) {
  const double least = Hyperparameter("flips.least_worth");
  for (size_t site = 0; site < base.sites().size(); ++site) {
    std::vector<double>& worths = worths_.emplace_back();
    for (const models::Estimate& estimate : base.Estimates(site))
      worths.push_back(base.MayFlip(site, worths.size()) ? least + estimate.WorthOfTry() : 0);
    if (base.sites()[site].role == SiteRole::kFunction && acts_last_.empty())
      std::ranges::transform(base.ChoicesAt(site), std::back_inserter(acts_last_),
                             &plan::Choice::ActsLast);
  }
}

std::vector<TriedFlip> FlipTrier::Try(Round round) {
  Variant moves;
  if (round == Round::kModule) Draw(SiteRole::kModule, round, moves);
  if (round == Round::kCallees) Draw(SiteRole::kCallee, round, moves);
  if (round != Round::kModule) Draw(SiteRole::kFunction, round, moves);
  if (moves.empty()) return {};
  models::Prediction flipped = base_;
  for (const Move& move : moves) flipped.Flip(move.drawn.at(0), move.drawn.at(1));
  const Evaluation after = evaluator_.Evaluate(
      round == Round::kModule
          ? Request{flipped.Plan(), true, false, &evaluation_}
          : Request{flipped.Plan().WithFunctionsApart(), false, true, &evaluation_});
  if (after.failed()) return {};
  std::vector<TriedFlip> tried;
  for (const Credit& credit : AssignCredit(moves, evaluation_, after, evaluator_.space().graph)) {
    const std::vector<size_t>& drawn = credit.moves.front().drawn;
    if (credit.moves.size() == 1) tried.push_back({drawn.at(0), drawn.at(1), credit.gain});
  }
  return tried;
}

std::vector<double> FlipTrier::WeightsAt(size_t site, Round round) const {
  std::vector<double> weights = worths_[site];
  if (base_.sites()[site].role != SiteRole::kFunction) return weights;
  for (size_t i = 0; i < weights.size(); ++i) {
    if (acts_last_[i] != (round == Round::kLast)) weights[i] = 0;
  }
  return weights;
}

env::Functions FlipTrier::ReachOf(size_t site, Round round) const {
  const auto& [role, name, held] = base_.sites()[site];
  if (role == SiteRole::kModule) return {};
  env::Functions reach = {name};
  if (role == SiteRole::kCallee || (round != Round::kLast && MayYetBeInlined(name, evaluation_)))
    reach.merge(evaluator_.space().graph.Hosts(name, evaluation_.functions));
  return reach;
}

void FlipTrier::Draw(SiteRole role, Round round, Variant& moves) {
  env::Functions taken;
  for (const Move& move : moves) taken.insert(move.reach.begin(), move.reach.end());
  // Where reaches overlap, the sites with most to gain tend to come first.
  std::multimap<double, size_t, std::greater<>> order;
  for (size_t site = 0; site < base_.sites().size(); ++site) {
    const models::Prediction::Site& entry = base_.sites()[site];
    if (entry.role != role ||
        (role == SiteRole::kFunction && !evaluation_.functions.contains(entry.name)))
      continue;
    const std::vector<double> weights = WeightsAt(site, round);
    const double worth = std::accumulate(weights.begin(), weights.end(), 0.0);
    if (worth > 0) order.emplace(worth * rng_.Uniform(), site);
  }
  for (const auto& [rank, site] : order) {
    env::Functions reach = ReachOf(site, round);
    if (env::Overlap(reach, taken)) continue;
    const size_t choice = rng_.Weighted(WeightsAt(site, round));
    worths_[site][choice] = 0;
    taken.insert(reach.begin(), reach.end());
    moves.push_back({.reach = std::move(reach), .drawn = {site, choice}});
  }
}

}  // namespace passgym::search
