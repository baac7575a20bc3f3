#include "service/cycles/function_walk.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <llvm/IR/IntrinsicInst.h>

#include "service/cycles/branch_odds.h"
#include "service/cycles/guessed_sizes.h"

namespace passgym::cycles {
namespace {

constexpr double kMaxSamples = 64;
constexpr double kLeastBudget = 1.0 / 16;
constexpr uint64_t kMaxInlineBytes = 128;  // A longer copy is left to the library.
constexpr double kCertain = 1 - 1e-9;

// How many of `length` iterations in a row are reached, if the first is.
double Reached(double repeats, double length) {
  return repeats > kCertain ? length : (1 - std::pow(repeats, length)) / (1 - repeats);
}

// In [0, 1), and with no period that a test such as `i % 4` could fall in step with.
double Scatter(uint64_t i) {
  return std::fmod(0.5 + static_cast<double>(i) * std::numbers::phi, 1.0);
}

void KeepAgreed(Constants& kept, const Constants& other) {
  for (size_t i = 0; i < kept.size(); ++i) {
    if (kept[i] != other[i]) kept[i] = nullptr;
  }
}

template <typename Flow>
void Normalize(Flow& flow) {
  double sum = 0;
  for (const auto& arrival : flow) sum += arrival.share;
  for (auto& arrival : flow) arrival.share /= sum;
}

// Removes and returns the arrivals at a block.
template <typename Flow>
Flow Take(Flow& flow, const llvm::BasicBlock* block) {
  Flow taken;
  for (auto& arrival : flow) {
    if (arrival.block == block)
      taken.push_back({arrival.block, arrival.share, std::move(arrival.phis)});
  }
  std::erase_if(flow, [&](const auto& arrival) { return arrival.block == block; });
  return taken;
}

}  // namespace

WalkPlan::WalkPlan(llvm::Function& function, AddressSpace& addresses, unsigned vscale)
    : function(function),
      addresses(addresses),
      vscale(vscale),
      slice(function),
      guesses(GuessSizes(slice.loops(), addresses)) {
  for (const llvm::BasicBlock& block : function) positions.try_emplace(&block, positions.size());
}

FunctionWalk::FunctionWalk(const WalkPlan& plan, const Constants& arguments, Callees& callees)
    : plan_(plan), callees_(callees), values_(plan.addresses, plan.vscale) {
  for (const llvm::Argument& argument : plan.function.args()) {
    llvm::Constant* given = arguments[argument.getArgNo()];
    values_.Set(&argument, given != nullptr ? given : Assume(argument));
  }
}

void FunctionWalk::Record(double count, double budget, FunctionProfile& profile) {
  profile_ = &profile;
  profile.calls += count;
  profile.edges.resize(plan_.positions.size());
  Pass(nullptr, {}, count, budget);
}

llvm::Constant* FunctionWalk::Result() {
  Flow flow = Pass(nullptr, {}, 0, 0);
  const Flow returned = Take(flow, nullptr);
  return returned.empty() ? nullptr : returned.front().phis.front();
}

void FunctionWalk::Merge(Flow& flow, Arrival arrival) const {
  if (arrival.share == 0) return;
  const std::optional<size_t> flag =
      arrival.block != nullptr ? plan_.slice.block(arrival.block).flag : std::nullopt;
  const auto same = std::ranges::find_if(flow, [&](const Arrival& other) {
    return other.block == arrival.block && (!flag || other.phis[*flag] == arrival.phis[*flag]);
  });
  if (same == flow.end()) {
    flow.push_back(std::move(arrival));
    return;
  }
  same->share += arrival.share;
  KeepAgreed(same->phis, arrival.phis);
}

Constants FunctionWalk::Incoming(const llvm::BasicBlock* from, const llvm::BasicBlock* to) const {
  Constants phis;
  for (const llvm::PHINode* phi : plan_.slice.block(to).phis) {
    phis.push_back(values_.Get(phi->getIncomingValueForBlock(from)));
  }
  return phis;
}

llvm::Constant* FunctionWalk::Assume(const llvm::Value& value) const {
  if (llvm::Constant* guess = plan_.guesses.lookup(&value)) return guess;
  return value.getType()->isPointerTy() ? plan_.addresses.AddressOf(value) : nullptr;
}

void FunctionWalk::RecordEdge(const llvm::BasicBlock* from, unsigned successor, double count) {
  std::vector<double>& edges = profile_->edges[plan_.positions.at(from)];
  edges.resize(from->getTerminator()->getNumSuccessors());
  edges[successor] += count;
}

void FunctionWalk::Step(llvm::Instruction& instruction, double count) {
  if (IsFoldable(instruction)) {
    values_.Set(&instruction, values_.Fold(instruction));
    return;
  }
  llvm::Constant* result = nullptr;
  if (const auto* transfer = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    const llvm::ConstantInt* length = values_.GetInteger(transfer->getLength());
    const uint64_t bytes = length != nullptr && length->getValue().ult(kMaxTrips)
                               ? length->getZExtValue()
                               : kDefaultSize;
    const bool is_inline =
        llvm::isa<llvm::Constant>(transfer->getLength()) && bytes <= kMaxInlineBytes;
    if (count > 0 && !is_inline) profile_->library_bytes += count * static_cast<double>(bytes);
  } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    llvm::Value* target = call->getCalledOperand();
    llvm::Function* callee = DefinedCallee(call->isIndirectCall() ? values_.Get(target) : target);
    if (callee != nullptr && callee->getFunctionType() == call->getFunctionType()) {
      Constants arguments(callee->arg_size());
      for (unsigned i = 0; i < arguments.size(); ++i) {
        arguments[i] = values_.Get(call->getArgOperand(i));
      }
      if (count > 0) callees_.Called(*callee, arguments, count);
      if (plan_.slice.IsNeeded(call)) result = callees_.ResultOf(*callee, arguments);
    }
  }
  values_.Set(&instruction, result != nullptr ? result : Assume(instruction));
}

void FunctionWalk::Visit(const Arrival& arrival, double count, Flow& flow) {
  const llvm::BasicBlock* block = arrival.block;
  const ControlSlice::Block& sliced = plan_.slice.block(block);
  for (size_t i = 0; i < sliced.phis.size(); ++i) values_.Set(sliced.phis[i], arrival.phis[i]);
  for (llvm::Instruction* step : sliced.steps) Step(*step, count);

  const llvm::Instruction& terminator = *block->getTerminator();
  if (llvm::isa<llvm::ReturnInst>(terminator) && terminator.getNumOperands() == 1) {
    Merge(flow, {nullptr, arrival.share, {values_.Get(terminator.getOperand(0))}});
  }
  const BranchOdds odds = OddsOf(terminator, values_);
  for (unsigned i = 0; i < odds.successors.size(); ++i) {
    const double share = arrival.share * odds.successors[i];
    if (share == 0) continue;
    llvm::BasicBlock* successor = terminator.getSuccessor(i);
    Merge(flow, {successor, share, Incoming(block, successor)});
    if (count > 0) RecordEdge(block, i, count * odds.successors[i]);
  }
  // A predictor learns a condition that stays the same throughout the loop.
  const llvm::Loop* loop = plan_.slice.loops().getLoopFor(block);
  const llvm::Value* condition = ConditionOf(terminator);
  if (count > 0 && odds.is_guess &&
      (loop == nullptr || condition == nullptr || !loop->isLoopInvariant(condition))) {
    profile_->surprises += count * (1 - std::ranges::max(odds.successors));
  }
}

void FunctionWalk::VisitApart(const Flow& arrivals, double count, Flow& flow) {
  const ControlSlice::Block& sliced = plan_.slice.block(arrivals.front().block);
  std::vector<llvm::Value*> defined(sliced.phis.begin(), sliced.phis.end());
  llvm::append_range(defined, sliced.steps);
  Constants agreed;
  for (const Arrival& arrival : arrivals) {
    Visit(arrival, count * arrival.share, flow);
    Constants found;
    for (llvm::Value* value : defined) found.push_back(values_.Get(value));
    if (agreed.empty()) agreed = found;
    KeepAgreed(agreed, found);
  }
  for (size_t i = 0; i < defined.size(); ++i) values_.Set(defined[i], agreed[i]);
}

FunctionWalk::Flow FunctionWalk::Pass(const llvm::Loop* loop, const Constants& phis, double count,
                                      double budget) {
  const std::vector<llvm::BasicBlock*>& blocks = plan_.slice.region(loop).blocks;
  Flow flow = {{blocks.front(), 1, phis}};
  for (llvm::BasicBlock* block : blocks) {
    const Flow arrivals = Take(flow, block);
    if (arrivals.size() > 1) VisitApart(arrivals, count, flow);
    if (arrivals.size() != 1) continue;
    const Arrival& arrival = arrivals.front();
    const double visits = count * arrival.share;
    const llvm::Loop* inner = plan_.slice.loops().getLoopFor(block);
    if (inner == loop) {
      Visit(arrival, visits, flow);
      continue;
    }
    const Flow exits =
        visits > 0 ? WalkLoop(*inner, arrival.phis, visits, budget) : SkimLoop(*inner);
    for (const Arrival& exit : exits)
      Merge(flow, {exit.block, arrival.share * exit.share, exit.phis});
  }
  return flow;
}

Trial FunctionWalk::Try(const llvm::Loop& loop, const Constants& phis) {
  Flow flow = Pass(&loop, phis, 0, 0);
  Flow again = Take(flow, loop.getHeader());
  if (again.empty()) return {};
  Arrival& back = again.front();
  Trial trial{.repeats = back.share > kCertain ? 1 : back.share, .next = std::move(back.phis)};
  for (const auto& [left, right] : plan_.slice.region(&loop).exit_tests) {
    const llvm::ConstantInt* a = values_.GetInteger(left);
    const llvm::ConstantInt* b = values_.GetInteger(right);
    trial.gaps.push_back(a != nullptr && b != nullptr
                             ? (a->getValue() - b->getValue()).trySExtValue()
                             : std::nullopt);
  }
  return trial;
}

FunctionWalk::Flow FunctionWalk::WalkLoop(const llvm::Loop& loop, const Constants& start,
                                          double count, double budget) {
  const TripCount trips(start, [&](const Constants& phis) { return Try(loop, phis); });
  const double repeats = trips.repeats();
  const uint64_t length = trips.last().value_or(repeats < 1 ? kMaxTrips : kDefaultSize);
  const ControlSlice::Region& region = plan_.slice.region(&loop);
  const double wanted = region.varies ? std::pow(budget, 1.0 / region.varying_depth) : 1;
  const uint64_t samples =
      std::min(length, static_cast<uint64_t>(std::clamp(wanted, 1.0, kMaxSamples)));
  const double inner_budget = budget / static_cast<double>(samples + 1);

  Flow exits;
  const auto walk = [&](uint64_t iteration, double weight) {
    if (weight == 0) return;
    const Flow flow = Pass(&loop, trips.At(iteration), count * weight, inner_budget);
    for (const auto& [block, share, phis] : flow) {
      if (!loop.contains(block)) Merge(exits, {block, weight * share, phis});
    }
  };
  for (uint64_t i = 0; i < samples; ++i) {
    const uint64_t first = length * i / samples;
    const uint64_t end = length * (i + 1) / samples;
    const double reached = Reached(repeats, static_cast<double>(end - first));
    walk(first + static_cast<uint64_t>(Scatter(i) * reached),
         std::pow(repeats, static_cast<double>(first)) * reached);
  }
  // Walking every level twice would take exponential time in a very deep nest.
  const bool walks_last = trips.last() && (samples == 0 || budget >= kLeastBudget);
  if (walks_last) walk(length, std::pow(repeats, static_cast<double>(length)));
  if (exits.empty()) exits = ForceExits(loop, count);

  // What the loop computed is known afterwards only if it is known when it ended.
  if (!walks_last || repeats < 1) {
    const Flow unknown = SkimLoop(loop);
    for (Arrival& exit : exits) {
      const auto found = std::ranges::find(unknown, exit.block, &Arrival::block);
      if (found != unknown.end() && !plan_.slice.block(exit.block).flag) exit.phis = found->phis;
    }
  }
  Normalize(exits);
  return exits;
}

FunctionWalk::Flow FunctionWalk::SkimLoop(const llvm::Loop& loop) {
  Flow exits = Pass(&loop, Constants(plan_.slice.block(loop.getHeader()).phis.size()), 0, 0);
  std::erase_if(exits, [&](const Arrival& arrival) { return loop.contains(arrival.block); });
  // Leaving the outer loop too is the rare case.
  const auto leaves_outer = [&](const Arrival& exit) {
    return loop.getParentLoop() != nullptr && !loop.getParentLoop()->contains(exit.block);
  };
  if (!llvm::all_of(exits, leaves_outer)) std::erase_if(exits, leaves_outer);
  if (exits.empty()) exits = ForceExits(loop, 0);
  Normalize(exits);
  return exits;
}

FunctionWalk::Flow FunctionWalk::ForceExits(const llvm::Loop& loop, double count) {
  std::vector<std::pair<llvm::BasicBlock*, unsigned>> edges;
  for (llvm::BasicBlock* block : loop.blocks()) {
    const llvm::Instruction* terminator = block->getTerminator();
    for (unsigned i = 0; i < terminator->getNumSuccessors(); ++i) {
      const llvm::BasicBlock* to = terminator->getSuccessor(i);
      if (!loop.contains(to) && !to->isEHPad()) edges.emplace_back(block, i);
    }
  }
  Flow exits;
  for (const auto& [from, successor] : edges) {
    const double share = 1 / static_cast<double>(edges.size());
    llvm::BasicBlock* to = from->getTerminator()->getSuccessor(successor);
    Merge(exits, {to, share, Constants(plan_.slice.block(to).phis.size())});
    if (count > 0) RecordEdge(from, successor, count * share);
  }
  return exits;
}

}  // namespace passgym::cycles
