#include "service/passes/contract/near_jumps.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

#include "service/passes/contract/tail_calls.h"

namespace passgym::service {
namespace {

constexpr int kDeepestHelper = 6;

using Blocks = llvm::SmallSetVector<const llvm::BasicBlock*, 8>;

struct Place {
  int depth_left = 0;              // Of helpers that may be looked into.
  bool has_callers_stack = false;  // Whether a pointer that it was given may be to a local.
};

bool MayDoNothing(const llvm::Function& helper, Place place);

bool MayVanish(const llvm::Instruction& instruction, Place place) {
  const auto is_local = [&](const llvm::Value* pointer) {
    return IsOnStack(pointer) || (place.has_callers_stack &&
                                  !llvm::isa<llvm::Constant>(llvm::getUnderlyingObject(pointer)));
  };
  if (instruction.isVolatile() || instruction.isAtomic()) return false;
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return is_local(store->getPointerOperand());
  if (const auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction))
    return is_local(copy->getRawDest());
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    return intrinsic->isAssumeLikeIntrinsic() || !intrinsic->mayHaveSideEffects();
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr) return !instruction.mayHaveSideEffects();
  llvm::Function* helper = call->getCalledFunction();
  return helper != nullptr && !helper->isDeclaration() && !call->isNoInline() &&
         helper != call->getCaller() && place.depth_left > 0 &&
         MayDoNothing(*helper, {place.depth_left - 1,
                                place.has_callers_stack || llvm::any_of(call->args(), IsOnStack)});
}

// Unwinding is no path to a return.
void AddSuccessors(const llvm::BasicBlock& block, Blocks& blocks) {
  for (const llvm::BasicBlock* next : successors(&block)) {
    if (!next->isEHPad()) blocks.insert(next);
  }
}

// On some path, since inlining may show which one is taken.
bool MayDoNothing(const llvm::Function& helper, Place place) {
  Blocks blocks;
  blocks.insert(&helper.getEntryBlock());
  for (size_t i = 0; i < blocks.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    const auto may_vanish = [&](const llvm::Instruction& each) { return MayVanish(each, place); };
    if (!llvm::all_of(*blocks[i], may_vanish)) continue;
    if (llvm::isa<llvm::ReturnInst>(blocks[i]->getTerminator())) return true;
    AddSuccessors(*blocks[i], blocks);
  }
  return false;
}

}  // namespace

bool IsNearTailPosition(const llvm::CallBase& call, bool inlines_helpers) {
  const Place place{.depth_left = inlines_helpers ? kDeepestHelper : 0};
  const auto may_vanish = [&](const llvm::Instruction& each) { return MayVanish(each, place); };
  const llvm::BasicBlock& first = *call.getParent();
  if (!std::all_of(std::next(call.getIterator()), first.end(), may_vanish)) return false;
  Blocks blocks;
  AddSuccessors(first, blocks);
  bool returns = llvm::isa<llvm::ReturnInst>(first.getTerminator());
  for (size_t i = 0; i < blocks.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    if (blocks[i] == &first || !llvm::all_of(*blocks[i], may_vanish)) return false;
    returns = returns || llvm::isa<llvm::ReturnInst>(blocks[i]->getTerminator());
    AddSuccessors(*blocks[i], blocks);
  }
  return returns;
}

}  // namespace passgym::service
