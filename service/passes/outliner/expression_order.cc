#include "service/passes/outliner/expression_order.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace passgym::service {
namespace {

// The back end gives each access its own copy too.
void CopyOffsetsToAccesses(llvm::BasicBlock& block) {
  for (llvm::Instruction& access : block) {
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(access)) continue;
    llvm::Use& pointer = access.getOperandUse(access.getNumOperands() - 1);
    const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer);
    if (address == nullptr || !address->hasAllConstantIndices() || !address->hasNoUnsignedWrap())
      continue;
    llvm::Instruction* copy = address->clone();
    copy->insertBefore(access.getIterator());
    auto* original = llvm::cast<llvm::Instruction>(pointer.get());
    pointer.set(copy);
    if (original->use_empty()) original->eraseFromParent();
  }
}

bool IsPure(const llvm::Instruction& value) {
  return !value.mayReadFromMemory() && llvm::isSafeToSpeculativelyExecute(&value);
}

// `writes` counts, for each instruction, those ahead of it that a load may not pass.
void PullOperands(llvm::Instruction& root, llvm::DenseMap<llvm::Instruction*, int>& writes) {
  const int writes_at_root = writes[&root];
  llvm::Instruction* first = &root;
  for (llvm::SmallVector<llvm::Value*> open(root.operand_values()); !open.empty();) {
    auto* value = llvm::dyn_cast<llvm::Instruction>(open.pop_back_val());
    if (value == nullptr || value->getParent() != root.getParent() || !value->hasOneUse() ||
        llvm::isa<llvm::PHINode, llvm::AllocaInst, llvm::CallBase>(value) ||
        value->mayHaveSideEffects() || value->isAtomic() ||
        (writes[value] != writes_at_root && !IsPure(*value)))
      continue;
    value->moveBefore(first->getIterator());
    writes[value] = writes_at_root;
    first = value;
    llvm::append_range(open, value->operand_values());
  }
}

}  // namespace

void SortByExpression(llvm::BasicBlock& block) {
  CopyOffsetsToAccesses(block);
  llvm::DenseMap<llvm::Instruction*, int> writes;
  std::vector<llvm::Instruction*> order;
  for (int count = 0; llvm::Instruction& each : block) {
    writes[&each] = count;
    if (each.mayHaveSideEffects() || each.isAtomic()) ++count;
    if (!llvm::isa<llvm::PHINode>(each)) order.push_back(&each);
  }
  for (llvm::Instruction* root : order) {
    const auto* user =
        root->hasOneUse() ? llvm::cast<llvm::Instruction>(root->user_back()) : nullptr;
    // Any other moves with its own user, if it can.
    if (user == nullptr || user->getParent() != &block || llvm::isa<llvm::PHINode>(user) ||
        root->mayReadOrWriteMemory())
      PullOperands(*root, writes);
  }
}

}  // namespace passgym::service
