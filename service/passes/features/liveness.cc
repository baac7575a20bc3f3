#include "service/passes/features/liveness.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace passgym::service {
namespace {

// Past this many pairs of a value and a block, further values count only within their blocks.
constexpr size_t kMostLivePairs = 1'000'000;

// The back end folds an address with a constant offset into its users.
const llvm::Value* HeldInRegister(const llvm::Value* value) {
  const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(value);
  if (address != nullptr && address->hasAllConstantIndices()) value = address->getPointerOperand();
  const bool is_held =
      llvm::isa<llvm::Argument, llvm::Instruction>(value) && !llvm::isa<llvm::AllocaInst>(value);
  return is_held ? value : nullptr;
}

using LiveSet = llvm::DenseSet<const llvm::Value*>;

llvm::DenseMap<const llvm::BasicBlock*, LiveSet> LiveAtEnds(const llvm::Function& function) {
  llvm::DenseMap<const llvm::BasicBlock*, LiveSet> live;
  size_t pairs = 0;
  llvm::SmallVector<const llvm::BasicBlock*> open;
  for (const llvm::Instruction& user : instructions(function)) {
    for (const llvm::Use& use : user.operands()) {
      const llvm::Value* value = HeldInRegister(use);
      if (value == nullptr || pairs > kMostLivePairs) continue;
      const auto* definition = llvm::dyn_cast<llvm::Instruction>(value);
      const llvm::BasicBlock* home = definition != nullptr ? definition->getParent() : nullptr;
      if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&user)) {
        open.push_back(phi->getIncomingBlock(use));
      } else if (user.getParent() != home) {
        llvm::append_range(open, predecessors(user.getParent()));
      }
      while (!open.empty()) {
        const llvm::BasicBlock* block = open.pop_back_val();
        if (!live[block].insert(value).second) continue;
        ++pairs;
        if (block != home) llvm::append_range(open, predecessors(block));
      }
    }
  }
  return live;
}

}  // namespace

void CountLiveValues(const llvm::Function& function, const llvm::LoopInfo& loops,
                     models::Counts<models::kBodyNames>& counts) {
  llvm::DenseMap<const llvm::BasicBlock*, LiveSet> at_ends = LiveAtEnds(function);
  LiveSet across_calls;
  for (const llvm::BasicBlock& block : function) {
    LiveSet& live = at_ends[&block];
    counts["LiveAtBlockEnds"] += live.size();
    const bool is_in_loop = loops.getLoopFor(&block) != nullptr;
    for (const llvm::Instruction& instruction : llvm::reverse(block)) {
      if (llvm::isa<llvm::PHINode>(instruction)) break;
      counts.KeepLargest("MostLive", live.size());
      if (is_in_loop) counts.KeepLargest("MostLiveInLoop", live.size());
      live.erase(&instruction);
      if (llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction)) {
        counts.KeepLargest("MostLiveAcrossCall", live.size());
        counts["LiveAtCalls"] += live.size();
        across_calls.insert_range(live);
      }
      for (const llvm::Value* operand : instruction.operand_values()) {
        if (const llvm::Value* value = HeldInRegister(operand)) live.insert(value);
      }
    }
  }
  counts["LiveAcrossCalls"] = across_calls.size();
  counts["ArgumentsLiveAcrossCalls"] = llvm::count_if(across_calls, llvm::IsaPred<llvm::Argument>);
  counts["CheapValuesLiveAcrossCalls"] = llvm::count_if(
      across_calls, llvm::IsaPred<llvm::CastInst, llvm::GetElementPtrInst, llvm::CmpInst>);
}

}  // namespace passgym::service
