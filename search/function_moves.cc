#include "search/function_moves.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "search/hyperparameters.h"

namespace passgym::search {
namespace {

using plan::Form;
using Purpose = Move::Purpose;
using SiteKind = plan::Site::Kind;

double Setting(const char* name) { return Hyperparameter(std::string("function_moves.") + name); }

FunctionMoves::WeightedChoice WeightedChoiceOf(const env::Space::Offer& offer, bool in_any_slot,
                                               double weight) {
  return {offer, in_any_slot, weight, !in_any_slot && offer.choice.ActsLast(), offer.NeedsLoop()};
}

}  // namespace

FunctionMoves::FunctionMoves(const env::Space& space, base::Rng& rng) : space_(space), rng_(rng) {
  for (const env::Space::Offer& offer : space.offers) {
    if (!offer.Fits(SiteKind::kFunction) || offer.form == Form::kInlining) continue;
    for (const bool in_any_slot : {false, true}) {
      const double weight = space.has_table ? WeightOf(space.goal, SiteKind::kFunction,
                                                       offer.choice.name, in_any_slot)
                                            : 1;
      if (weight > 0 && (!in_any_slot || offer.form <= Form::kOmission))
        weighted_choices_.push_back(WeightedChoiceOf(offer, in_any_slot, weight));
    }
  }
}

void FunctionMoves::SetBase(const Evaluation& base) {
  base_ = &base;
  if (std::exchange(opening_, base.plan.opening) != base.plan.opening)
    runs_ = space_.runs_of(opening_);
  families_ = space_.graph.Families(base.functions);
}

void FunctionMoves::Fill(Variant& moves, bool keeps_to_last_slot) {
  env::Functions taken;
  for (const Move& move : moves) taken.insert(move.reach.begin(), move.reach.end());
  double top_priority = 0;
  for (const auto& [function, cost] : base_->functions)
    top_priority = std::max(top_priority, PriorityOf(function));
  // Where reaches overlap, large functions tend to come first.
  std::multimap<double, std::string, std::greater<>> order;
  for (const auto& [function, cost] : base_->functions) {
    if (rng_.Chance(PriorityOf(function) / top_priority))
      order.emplace(cost * std::pow(rng_.Uniform(), 4), function);
  }
  for (const auto& [rank, function] : order) {
    if (taken.contains(function)) continue;
    Move move{.function = function, .reach = {function}};
    if (HistoryOf(function).trimming_tries > 0 && rng_.Chance(Setting("trimming_chance")))
      DrawTrimming(keeps_to_last_slot, move);
    if (move.IsEmpty() && !keeps_to_last_slot && rng_.Chance(Setting("single_chance")))
      DrawSingle(taken, move);
    if (move.IsEmpty()) DrawChoices(keeps_to_last_slot, move);
    if (!keeps_to_last_slot) AddCallers(move);
    if (move.IsEmpty() || env::Overlap(move.reach, taken)) continue;
    taken.insert(move.reach.begin(), move.reach.end());
    moves.push_back(std::move(move));
  }
}

void FunctionMoves::AddCallers(Move& move) const {
  if (static_cast<double>(base_->facts.at(move.function).instructions) < Setting("inlinable"))
    move.reach.merge(space_.graph.Hosts(move.function, base_->functions));
}

// Each move costs a compile of its function, so those that keep failing get fewer.
double FunctionMoves::PriorityOf(const std::string& function) {
  const History& history = HistoryOf(function);
  if (history.trimming_tries > 0) return 1;
  const auto instructions = static_cast<double>(base_->facts.at(function).instructions);
  return std::min(1.0, (1 + Setting("patience") * instructions) / (1 + history.failures));
}

Variant FunctionMoves::Everywhere(const plan::Choices& choices, bool in_any_slot) {
  Variant moves;
  for (const auto& [function, cost] : base_->functions) {
    Move move{.purpose = Purpose::kAnySlot, .function = function, .reach = {function}};
    for (const plan::Choice& choice : choices) {
      if (const env::Space::Offer* offer = space_.Find(choice.name))
        AddEdits(WeightedChoiceOf(*offer, in_any_slot, 1), move);
    }
    if (!move.IsEmpty()) moves.push_back(std::move(move));
  }
  return moves;
}

void FunctionMoves::Learn(const Move& move, double gain) {
  if (move.drawn.empty()) return;
  History& history = HistoryOf(move.function);
  history.failures = gain > 0 ? 0 : history.failures + 1;
  if (gain <= 0) {
    double& length = history.length.at(move.purpose == Purpose::kAnySlot ? 1 : 0);
    length *= Setting(gain == 0 ? "longer_after_nothing" : "shorter_after_loss");
    length = std::max(std::min(length, Setting("most_length")), 2.0);
    return;
  }
  const double factor =
      std::pow(Setting("weight_after_gain"), 1.0 / static_cast<double>(move.drawn.size()));
  for (const size_t drawn : move.drawn)
    weighted_choices_[drawn].weight =
        std::min(weighted_choices_[drawn].weight * factor, Setting("most_weight"));
}

void FunctionMoves::NoteAdopted(const Move& move) {
  if (move.drawn.size() > 1)
    HistoryOf(move.function).trimming_tries += 2 * std::bit_width(move.drawn.size() - 1);
}

FunctionMoves::History& FunctionMoves::HistoryOf(const std::string& function) {
  const auto [place, is_new] = histories_.try_emplace(function);
  History& history = place->second;
  if (is_new) {
    history.freshness.assign(weighted_choices_.size(), 1);
    history.length.fill(std::max(Setting("first_length"), 1.0));
  }
  return history;
}

void FunctionMoves::DrawChoices(bool keeps_to_last_slot, Move& move) {
  History& history = HistoryOf(move.function);
  const bool has_loop =
      space_.graph.HasLoop(space_.graph.GoneInto(move.function, base_->functions));
  std::vector<double> weights(weighted_choices_.size());
  for (size_t i = 0; i < weighted_choices_.size(); ++i) {
    const WeightedChoice& entry = weighted_choices_[i];
    if (entry.is_last == keeps_to_last_slot && (has_loop || !entry.needs_loop))
      weights[i] = history.freshness[i] * entry.weight;
  }
  move.purpose = keeps_to_last_slot ? Purpose::kLastSlot : Purpose::kAnySlot;
  for (int count = rng_.Between(1, static_cast<int>(history.length.at(keeps_to_last_slot ? 0 : 1)));
       count > 0; --count) {
    if (std::ranges::all_of(weights, [](double weight) { return weight == 0; })) return;
    const size_t drawn = rng_.Weighted(weights);
    if (!weighted_choices_[drawn].in_any_slot) {
      weights[drawn] = 0;
      history.freshness[drawn] =
          std::max(history.freshness[drawn] * Setting("after_try"), Setting("least_after_tries"));
    }
    AddEdits(weighted_choices_[drawn], move);
    move.drawn.push_back(drawn);
  }
}

void FunctionMoves::AddEdits(const WeightedChoice& entry, Move& move) {
  plan::Choice choice = entry.choice;
  bool precedes_inlining = !entry.is_last;
  const bool omits = entry.form == Form::kOmission;
  if (omits || entry.in_any_slot) {
    const std::string omitted = omits ? choice.Effects().front().slot : "";
    std::vector<const plan::Run*> runs;
    for (const plan::Run& run : runs_) {
      if (omits ? run.pass == omitted : !run.is_loop_pass) runs.push_back(&run);
    }
    if (runs.empty()) return;
    if (entry.in_any_slot) {
      const plan::Run& run = *rng_.Pick(runs);
      if (!omits || runs.size() > 1) choice.slot = omits ? std::to_string(run.number) : run.Slot();
      precedes_inlining = run.precedes_inlining;
    }
  }
  const env::Functions members =
      precedes_inlining ? families_.at(move.function) : env::Functions{move.function};
  std::ranges::move(
      space_.EditsFor(entry, choice, base_->plan, move.function, members, base_->functions),
      std::back_inserter(move.edits));
}

// A choice at a call or a loop nearly always changes the code, so it is tried alone.
void FunctionMoves::DrawSingle(const env::Functions& taken, Move& move) {
  const bool may_retry = rng_.Chance(Setting("retry_chance"));
  std::vector<plan::Edit> edits;
  std::vector<double> weights;
  const auto consider = [&](const plan::Site& site, const std::string& name, double factor = 1) {
    const double weight = factor * WeightOf(space_.goal, site.kind(), name);
    if (weight == 0 || space_.Find(name) == nullptr ||
        (!may_retry && singles_tried_.contains({site, name})))
      return;
    edits.push_back(base_->plan.Flipping(site, {name}));
    weights.push_back(weight);
  };
  const service::FunctionCosts& left = base_->functions;
  for (const std::string& callee : space_.graph.GoneInto(move.function, left)) {
    if (!space_.graph.Hosts(callee, left).empty())
      consider({callee}, callee == move.function ? "inline=always" : "inline=never");
  }
  for (const std::string& member : families_.at(move.function)) {
    for (const plan::Site& site : space_.CallsAndLoopsOf(member)) {
      if (site.kind() == SiteKind::kLoop) {
        for (const env::Space::Offer& offer : space_.offers) {
          if (offer.Fits(SiteKind::kLoop)) consider(site, offer.choice.name);
        }
      } else if (left.contains(site.callee)) {
        // A large callee seldom pays for a copy of itself.
        const auto size = static_cast<double>(base_->facts.at(site.callee).instructions);
        const bool is_still_called = base_->facts.at(move.function).calls.contains(site.callee);
        consider(site, is_still_called ? "inline=always" : "inline=never",
                 is_still_called ? std::pow(std::min(1.0, Setting("inlinable") / size), 2) : 1);
      }
    }
  }
  if (edits.empty()) return;
  const plan::Edit& edit = edits[rng_.Weighted(weights)];
  env::Functions reach = move.reach;
  if (edit.site.kind() == SiteKind::kFunction) {
    reach.merge(space_.graph.Hosts(edit.site.function, left));
    reach.insert(edit.site.function);
  }
  if (env::Overlap(reach, taken)) return;
  singles_tried_.emplace(edit.site, edit.choice.name);
  move.edits = {edit};
  move.purpose = Purpose::kSingle;
  move.reach = std::move(reach);
}

void FunctionMoves::DrawTrimming(bool keeps_to_last_slot, Move& move) {
  History& history = HistoryOf(move.function);
  plan::Choices open = base_->plan.At({move.function});
  std::erase_if(open, [&](const plan::Choice& choice) {
    return history.needed.contains(choice) ||
           choice.Effects().front().kind == plan::Effect::Kind::kMark;
  });
  bool has_candidate = false;
  for (const plan::Choice& choice : open) {
    if (keeps_to_last_slot && !choice.ActsLast()) continue;
    has_candidate = true;
    if (!rng_.Chance(0.5)) continue;
    for (const std::string& member : families_.at(move.function)) {
      if (base_->plan.Has({member}, choice)) move.edits.push_back({{member}, choice, true});
    }
  }
  move.purpose = Purpose::kTrimming;
  if ((has_candidate || open.empty()) && --history.trimming_tries == 0)
    history.needed.insert(open.begin(), open.end());
}

}  // namespace passgym::search
