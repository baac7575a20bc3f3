#include "search/per_function/module_moves.h"

#include <algorithm>

#include "base/text.h"
#include "search/per_function/ideas.h"

namespace passgym {
namespace {

using Piece = Blueprint::Piece;

constexpr double kStepsPromise = 10;
constexpr double kAfterDraw = 0.1;
constexpr int kMostInsertedSteps = 5;
constexpr double kOmissionChance = 0.25;

}  // namespace

ModuleMoves::ModuleMoves(const Evaluator& evaluator, const CallGraph& graph, Rng& rng)
    : rng_(rng), steps_(evaluator.PipelineOf(ModuleActions(evaluator)).steps) {
  for (size_t group = 0; group < SizeOptions().size(); ++group) {
    const auto& [use, settings] = SizeOptions()[group];
    if (!MayGoBeyondActions(evaluator) ||
        !SizeOptions()[group].Suits(evaluator.problem(), graph.functions()))
      continue;
    const bool comes_last = SizeOptions()[group].TiesFunctions();
    if (comes_last) closing_.emplace_back();
    for (const auto& [text, promise] : settings) {
      const std::vector<std::string> options = Split(text, ' ');
      if (use == OptionGroup::Use::kUsual) usual_.options.try_emplace(group, options);
      if (comes_last) {
        closing_.back().push_back({.options = {{group, options}}});
      } else {
        switches_.push_back({group, options});
        weights_.push_back(promise);
      }
    }
  }
  weights_.push_back(kStepsPromise);
}

Change ModuleMoves::Draw(const Blueprint& base) {
  const size_t drawn = rng_.Weighted(weights_);
  if (drawn == switches_.size()) {
    weights_.back() =
        std::max(weights_.back() / 2, kAfterDraw * *std::ranges::max_element(weights_));
    return EditSteps(base);
  }
  weights_[drawn] *= kAfterDraw;
  const double most = *std::ranges::max_element(weights_);
  for (double& weight : weights_) weight /= most;
  const auto& [group, options] = switches_[drawn];
  return {.options = {
              {group, base.OptionsOf(group) == options ? std::vector<std::string>() : options}}};
}

Change ModuleMoves::EditSteps(const Blueprint& base) {
  const std::vector<Piece>& pieces = base.pieces();
  std::vector<size_t> starts;
  for (size_t i = 0; i < base.StartOfLastList(); ++i) {
    if (i == 0 || pieces[i - 1].kind == Piece::Kind::kEndOfStep) starts.push_back(i);
  }
  Change change;
  if (rng_.Chance(kOmissionChance)) {
    const size_t step = rng_.Below(starts.size() - 1);
    for (size_t i = starts[step]; i < starts[step + 1]; ++i) {
      if (pieces[i].kind == Piece::Kind::kPass)
        change.edits.push_back({Edit::Kind::kOmit, pieces[i].id});
    }
    if (rng_.Chance(0.5)) return change;
  }
  for (int count = rng_.Between(1, kMostInsertedSteps); count > 0; --count) {
    change.edits.insert(
        change.edits.begin(),
        {Edit::Kind::kInsertBefore, pieces[rng_.Pick(starts)].id, {}, rng_.Pick(steps_)});
  }
  return change;
}

}  // namespace passgym
