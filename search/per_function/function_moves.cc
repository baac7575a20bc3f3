#include "search/per_function/function_moves.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace passgym {
namespace {

using Piece = Blueprint::Piece;
using enum Edit::Kind;
using enum Move::Purpose;

constexpr double kFirstBoldness = 6;
constexpr double kMostBoldness = 24;
constexpr double kBolderAfterNothing = 1.2;
constexpr double kBolderAfterLoss = 0.8;
constexpr double kPromiseAfterGain = 2;  // Shared among a move's ideas.
constexpr double kMostPromise = 40;
constexpr double kAppealAfterTry = 0.3;
constexpr double kLeastAppeal = 0.03;
constexpr double kInliningChance = 0.25;
constexpr double kTidyingChance = 0.3;
// Failures for each of a function's instructions, before it gets fewer moves.
constexpr double kPatience = 0.2;
// Instructions. Below this, a function's own passes may decide whether its callers inline it.
constexpr double kInlinable = 25;
constexpr double kBytesPerInstruction = 4;

bool NeedsLoop(const Idea& idea) {
  return std::ranges::any_of(std::array{"loop", "licm", "indvars", "lcssa"}, [&](const char* word) {
    return idea.passes.find(word) < idea.passes.find_first_of("<,");
  });
}

// At most this much is added to the pipeline's text.
size_t LengthOf(const Change& change) {
  constexpr size_t kPerEdit = 64;
  size_t length = kPerEdit * (change.edits.size() + 2 * change.inlining.size());
  for (const Edit& edit : change.edits) {
    length += edit.passes.size();
    for (const std::string& function : edit.functions) length += function.size() + 1;
  }
  return length;
}

}  // namespace

FunctionMoves::FunctionMoves(const Evaluator& evaluator, const CallGraph& graph, Rng& rng)
    : graph_(graph),
      rng_(rng),
      ideas_(FunctionIdeas(evaluator)),
      may_steer_inlining_(MayGoBeyondActions(evaluator)),
      may_keep_frame_pointer_(MayKeepFramePointer(evaluator)),
      unit_(evaluator.objective().source == Objective::Source::kObjectSize ? kBytesPerInstruction
                                                                           : 1) {}

void FunctionMoves::SetBase(const Blueprint& base, const FunctionCosts& left) {
  base_ = &base;
  end_of_inlining_ = base.EndOfInlining();
  left_ = left;
  families_ = graph_.Families(left);
}

void FunctionMoves::Fill(std::vector<Move>& moves, bool only_last_list, size_t room) {
  size_t length = 0;
  Functions taken;
  for (const Move& move : moves) {
    taken.insert(move.reach.begin(), move.reach.end());
    length += LengthOf(move.change);
  }
  double most_hope = 0;
  for (const auto& [function, cost] : left_) most_hope = std::max(most_hope, HopeFor(function));
  // Large functions tend to come first, in case there is no room for all.
  std::multimap<double, std::string, std::greater<>> order;
  for (const auto& [function, cost] : left_) {
    if (!rng_.Chance(HopeFor(function) / most_hope)) continue;
    order.emplace(cost * std::pow(rng_.Uniform(), 4), function);
  }
  for (const auto& [rank, function] : order) {
    if (taken.contains(function)) continue;
    Move move{.function = function, .reach = {function}};
    const auto is_empty = [&] { return move.change.edits.empty() && move.change.inlining.empty(); };
    if (ClimberOf(function).tidying_tries > 0 && rng_.Chance(kTidyingChance))
      DrawTidying(only_last_list, move);
    if (is_empty() && may_steer_inlining_ && !only_last_list && rng_.Chance(kInliningChance))
      DrawInlining(taken, move);
    if (is_empty()) DrawPasses(only_last_list, move);
    if (move.purpose != kInlining && !only_last_list && left_.at(function) < kInlinable * unit_) {
      move.reach.merge(graph_.Hosts(function, left_));
    }
    if (is_empty() || Overlap(move.reach, taken)) continue;
    length += LengthOf(move.change);
    if (length > room) break;
    taken.insert(move.reach.begin(), move.reach.end());
    moves.push_back(std::move(move));
  }
}

// Each move costs a compile of its function, so those that keep failing get fewer.
double FunctionMoves::HopeFor(const std::string& function) {
  const Climber& climber = ClimberOf(function);
  if (climber.tidying_tries > 0) return 1;
  return std::min(1.0, (1 + kPatience * left_.at(function) / unit_) / (1 + climber.failures));
}

std::vector<Move> FunctionMoves::Appending(const std::string& passes) const {
  std::vector<Move> moves;
  for (const auto& [function, cost] : left_) {
    const Edit edit{kInsertBefore, base_->EndOfLastList().id, {function}, passes};
    moves.push_back({{{edit}}, kLastPasses, function, {function}});
  }
  return moves;
}

void FunctionMoves::Learn(const Move& move, double gain) {
  if (move.ideas.empty()) return;
  int& failures = ClimberOf(move.function).failures;
  failures = gain > 0 ? 0 : failures + 1;
  if (gain <= 0) {
    double& boldness = ClimberOf(move.function).boldness.at(move.purpose == kAnyPasses ? 1 : 0);
    boldness = std::clamp(boldness * (gain == 0 ? kBolderAfterNothing : kBolderAfterLoss), 2.0,
                          kMostBoldness);
    return;
  }
  const double factor = std::pow(kPromiseAfterGain, 1.0 / static_cast<double>(move.ideas.size()));
  for (const size_t idea : move.ideas)
    ideas_[idea].promise = std::min(ideas_[idea].promise * factor, kMostPromise);
}

void FunctionMoves::NoteAdopted(const Move& move) {
  if (move.ideas.size() < 2) return;
  ClimberOf(move.function).tidying_tries += 2 * std::bit_width(move.ideas.size() - 1);
}

FunctionMoves::Climber& FunctionMoves::ClimberOf(const std::string& function) {
  return climbers_
      .try_emplace(function, std::vector(ideas_.size(), 1.0),
                   std::array{kFirstBoldness, kFirstBoldness})
      .first->second;
}

template <typename Condition>
std::vector<size_t> FunctionMoves::Places(const Condition& condition) const {
  std::vector<size_t> places;
  for (size_t i = 0; i < base_->pieces().size(); ++i) {
    if (condition(base_->pieces()[i])) places.push_back(i);
  }
  return places;
}

// Until inlining is over, a function's code is still spread over its callees.
Edit FunctionMoves::EditAt(size_t place, Edit::Kind kind, const std::string& function,
                           const std::string& passes) const {
  return {kind, base_->pieces()[place].id,
          place < end_of_inlining_ ? families_.at(function) : Functions{function}, passes};
}

void FunctionMoves::DrawPasses(bool only_last_list, Move& move) {
  Climber& climber = ClimberOf(move.function);
  const bool has_loop = graph_.HasLoop(families_.at(move.function));
  std::vector<double> weights(ideas_.size());
  for (size_t i = 0; i < ideas_.size(); ++i) {
    const bool fits = ideas_[i].IsLast() == only_last_list && (has_loop || !NeedsLoop(ideas_[i]));
    weights[i] = fits ? climber.appeal[i] * ideas_[i].promise : 0;
  }
  move.purpose = only_last_list ? kLastPasses : kAnyPasses;
  for (int count = rng_.Between(1, static_cast<int>(climber.boldness.at(only_last_list ? 0 : 1)));
       count > 0; --count) {
    if (std::ranges::all_of(weights, [](double weight) { return weight == 0; })) return;
    const size_t idea = rng_.Weighted(weights);
    const Idea::Kind kind = ideas_[idea].kind;
    if (kind != Idea::Kind::kInsert && kind != Idea::Kind::kOmitOne) {
      weights[idea] = 0;
      climber.appeal[idea] = std::max(climber.appeal[idea] * kAppealAfterTry, kLeastAppeal);
    }
    AddEdits(ideas_[idea], move);
    move.ideas.push_back(idea);
  }
}

void FunctionMoves::AddEdits(const Idea& idea, Move& move) {
  const std::string& function = move.function;
  std::vector<Edit>& edits = move.change.edits;
  if (idea.kind == Idea::Kind::kInsert) {
    const size_t place = rng_.Pick(
        Places([](const Piece& piece) { return piece.level == Blueprint::Level::kFunction; }));
    edits.push_back(EditAt(place, kInsertBefore, function, idea.passes));
    return;
  }
  std::vector<size_t> runs = Places([&](const Piece& piece) {
    return idea.kind != Idea::Kind::kAppend && piece.level >= Blueprint::Level::kFunction &&
           piece.RunsOn(function) &&
           (idea.kind == Idea::Kind::kAttribute ? piece.text : piece.Name()) == idea.passes;
  });
  if (idea.IsLast() && runs.empty())
    edits.push_back({kInsertBefore, base_->EndOfLastList().id, {function}, idea.passes});
  if (idea.kind == Idea::Kind::kOmitOne && !runs.empty()) runs = {rng_.Pick(runs)};
  for (const size_t place : runs) edits.push_back(EditAt(place, kOmit, function));
}

// Inlines the function itself, or keeps one that is gone into it.
void FunctionMoves::DrawInlining(const Functions& taken, Move& move) {
  constexpr double kRetryChance = 0.05;
  constexpr double kFramePointerChance = 0.6;
  const bool may_retry = rng_.Chance(kRetryChance);
  std::vector<std::string> choices;
  for (const std::string& callee : graph_.GoneInto(move.function, left_)) {
    if (may_retry || !inlining_tried_.contains(callee)) choices.push_back(callee);
  }
  if (choices.empty()) return;
  const std::string callee = rng_.Pick(choices);
  Functions reach = graph_.Hosts(callee, left_);
  if (reach.empty() || Overlap(reach, taken) || taken.contains(callee)) return;
  reach.insert(callee);
  inlining_tried_.insert(callee);
  move.change.inlining[callee] = callee == move.function ? Inlining::kAlways : Inlining::kNever;
  if (callee != move.function && may_keep_frame_pointer_ && rng_.Chance(kFramePointerChance)) {
    move.change.edits = {{kInsertBefore, base_->EndOfLastList().id, {callee}, kFramePointer}};
  }
  move.purpose = kInlining;
  move.reach = std::move(reach);
}

void FunctionMoves::DrawTidying(bool only_last_list, Move& move) {
  Climber& climber = ClimberOf(move.function);
  const std::vector<size_t> edited = Places([&](const Piece& piece) {
    return piece.functions.contains(move.function) && !climber.vetted.contains(piece.id) &&
           piece.text != kFramePointer;
  });
  const size_t first = only_last_list ? base_->StartOfLastList() : 0;
  // All runs of one pass go or stay together, as they were left out together.
  std::map<std::string_view, bool> goes;
  for (const size_t place : edited) {
    const Piece& piece = base_->pieces()[place];
    if (place < first || !goes.try_emplace(piece.Name(), rng_.Chance(0.5)).first->second) continue;
    move.change.edits.push_back(
        EditAt(place, piece.is_exclusive ? kOmit : kRestore, move.function));
  }
  move.purpose = kTidying;
  if (goes.empty() && !edited.empty()) return;
  if (--climber.tidying_tries > 0) return;
  for (const size_t place : edited) climber.vetted.insert(base_->pieces()[place].id);
}

}  // namespace passgym
