#include "service/cycles/profile.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/ProfDataUtils.h>

#include "service/cycles/function_walk.h"

namespace passgym::cycles {
namespace {

constexpr int kMaxRecursion = 8;
constexpr int kMaxResultDepth = 4;
constexpr size_t kMaxContexts = 16;
constexpr double kBudget = 256;

// Argument lists with their counts, in the order of their first call.
using Contexts = llvm::MapVector<Constants, double, std::map<Constants, unsigned>,
                                 std::vector<std::pair<Constants, double>>>;

// At most kMaxContexts of them, picked in proportion to their counts, with the same total.
Contexts Thin(Contexts all) {
  if (all.size() <= kMaxContexts) return all;
  double total = 0;
  for (const auto& [arguments, count] : all) total += count;
  Contexts picked;
  double passed = 0;
  for (const auto& [arguments, count] : all) {
    const double before = std::round(passed / total * kMaxContexts);
    passed += count;
    const double picks = std::round(passed / total * kMaxContexts) - before;
    if (picks > 0) picked[arguments] = picks * total / kMaxContexts;
  }
  return picked;
}

std::vector<llvm::Function*> CallersFirst(llvm::Module& module) {
  llvm::CallGraph graph(module);
  llvm::SetVector<llvm::Function*> order;
  for (auto group = llvm::scc_begin(&graph); !group.isAtEnd(); ++group) {
    for (const llvm::CallGraphNode* node : *group) {
      if (node->getFunction() != nullptr) order.insert(node->getFunction());
    }
  }
  // The graph's root does not lead to local functions that nothing calls.
  for (llvm::Function& function : module) order.insert(&function);
  return {order.rbegin(), order.rend()};
}

class ProgramWalk final : public Callees {
 public:
  ProgramWalk(llvm::Module& module, const llvm::TargetMachine& machine)
      : module_(module), machine_(machine), addresses_(module.getDataLayout()) {}

  void Called(llvm::Function& callee, const Constants& arguments, double count) override {
    pending_[&callee][arguments] += count;
  }

  llvm::Constant* ResultOf(llvm::Function& callee, const Constants& arguments) override {
    if (result_depth_ == kMaxResultDepth) return nullptr;
    const auto [result, is_new] = results_.try_emplace({&callee, arguments}, nullptr);
    if (is_new) {
      ++result_depth_;
      result->second = FunctionWalk(PlanOf(callee), arguments, *this).Result();
      --result_depth_;
    }
    return result->second;
  }

  // Each round goes from callers to callees, and leaves recursive calls to the next.
  Profile Run() {
    llvm::DenseMap<const llvm::Function*, size_t> positions;
    for (const llvm::Function& function : module_) {
      positions.try_emplace(&function, positions.size());
    }
    const std::vector<llvm::Function*> order = CallersFirst(module_);
    Profile profile;
    for (int round = 0; round < kMaxRecursion && !pending_.empty(); ++round) {
      for (llvm::Function* function : order) {
        auto waiting = pending_.extract(function);
        if (waiting.empty()) continue;
        const Contexts contexts = Thin(std::move(waiting.mapped()));
        for (const auto& [arguments, count] : contexts) {
          FunctionWalk(PlanOf(*function), arguments, *this)
              .Record(count, kBudget / static_cast<double>(contexts.size()),
                      profile[positions.at(function)]);
        }
      }
    }
    return profile;
  }

 private:
  const WalkPlan& PlanOf(llvm::Function& function) {
    std::unique_ptr<WalkPlan>& plan = plans_[&function];
    if (plan == nullptr) {
      const llvm::Attribute range = function.getFnAttribute(llvm::Attribute::VScaleRange);
      const unsigned vscale =
          std::max(range.isValid() ? range.getVScaleRangeMin() : 1,
                   machine_.getTargetTransformInfo(function).getVScaleForTuning().value_or(1));
      plan = std::make_unique<WalkPlan>(function, addresses_, vscale);
    }
    return *plan;
  }

  llvm::Module& module_;
  const llvm::TargetMachine& machine_;
  AddressSpace addresses_;
  std::map<const llvm::Function*, std::unique_ptr<WalkPlan>> plans_;
  std::map<const llvm::Function*, Contexts> pending_;
  std::map<std::pair<const llvm::Function*, Constants>, llvm::Constant*> results_;
  int result_depth_ = 0;
};

}  // namespace

Profile InferProfile(llvm::Module& module, const llvm::TargetMachine& machine,
                     const std::vector<Entry>& entries) {
  ProgramWalk walk(module, machine);
  for (const Entry& entry : entries) walk.Called(*entry.function, entry.arguments, 1);
  return walk.Run();
}

void ApplyProfile(const FunctionProfile& profile, llvm::Function& function) {
  constexpr double kWholeWeight = 1U << 31U;
  for (auto [block, counts] : llvm::zip_equal(function, profile.edges)) {
    llvm::Instruction& terminator = *block.getTerminator();
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    if (counts.size() < 2 || total == 0) continue;
    llvm::SmallVector<uint32_t> weights;
    for (const double count : counts) {
      weights.push_back(static_cast<uint32_t>(std::ceil(count / total * kWholeWeight)));
    }
    llvm::setBranchWeights(terminator, weights, /*IsExpected=*/false);
  }
}

}  // namespace passgym::cycles
