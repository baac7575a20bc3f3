#include "service/passes/back_end_hints.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

#include "service/passes/rebase.h"

namespace passgym::service {
namespace {

struct Successor {
  const llvm::BasicBlock& from;
  unsigned index;
  const llvm::BasicBlock& block;
  bool leaves_loop;
};

// From odds of 99 to 1, LLVM keeps a branch that it would have made a select.
constexpr uint32_t kMostWeight = 90;

using Weigher = uint32_t (*)(const Successor&);

Weigher WeigherFor(llvm::StringRef kind) {
  using S = const Successor&;
  return llvm::StringSwitch<Weigher>(kind)
      .Case("loop", [](S s) { return s.leaves_loop ? 1U : kMostWeight; })
      .Case("first", [](S s) { return s.index == 0 ? 5U : 1U; })
      .Case("second", [](S s) { return s.index == 1 ? 5U : 1U; })
      .Case("next", [](S s) { return s.from.getNextNode() == &s.block ? 9U : 1U; })
      .Case("join", [](S s) { return s.block.getSinglePredecessor() == nullptr ? 20U : 1U; })
      .Case("short",
            [](S s) {
              const auto size = static_cast<uint64_t>(s.block.sizeWithoutDebug());
              return static_cast<uint32_t>(
                  std::clamp<uint64_t>(1000 / (size * size), 1, kMostWeight));
            })
      .Default(nullptr);
}

// A select gets no weights, since they could turn it into a branch.
void WeighBranches(llvm::Function& function, Weigher weigh) {
  const llvm::LoopInfo loops{llvm::DominatorTree(function)};
  for (llvm::BasicBlock& block : function) {
    llvm::Instruction& branch = *block.getTerminator();
    if (!llvm::isa<llvm::BranchInst, llvm::SwitchInst>(branch) || branch.getNumSuccessors() < 2 ||
        branch.hasMetadata(llvm::LLVMContext::MD_prof))
      continue;
    const llvm::Loop* loop = loops.getLoopFor(&block);
    llvm::SmallVector<uint32_t> weights;
    for (unsigned index = 0; const llvm::BasicBlock* next : successors(&block))
      weights.push_back(weigh({block, index++, *next, loop != nullptr && !loop->contains(next)}));
    branch.setMetadata(llvm::LLVMContext::MD_prof,
                       llvm::MDBuilder(function.getContext()).createBranchWeights(weights));
  }
}

void ReverseBlocks(llvm::Function& function) {
  for (llvm::BasicBlock& block : llvm::make_early_inc_range(llvm::drop_begin(function)))
    block.moveAfter(&function.getEntryBlock());
}

void SortBlocks(llvm::Function& function) {
  llvm::BasicBlock* previous = nullptr;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    if (previous != nullptr) block->moveAfter(previous);
    previous = block;
  }
}

// A copy could come between a call and the return that makes it a jump: ahead of that return, or of
// a marker such as lifetime.end. An argument that a call returns has to stay what its caller
// returns.
bool MayUseCopy(const llvm::Use& use) {
  const auto& user = *llvm::cast<llvm::Instruction>(use.getUser());
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&user);
  return (call == nullptr || call->getReturnedArgOperand() != use.get()) && !user.isTerminator() &&
         !user.isEHPad() && !llvm::isa<llvm::PHINode, llvm::IntrinsicInst>(user);
}

void CopyToUsers(llvm::Function& function, bool (*is_cheap)(const llvm::Instruction&)) {
  // Users first, so that a copy's own operand is copied too.
  for (llvm::BasicBlock* block : llvm::post_order(&function)) {
    for (llvm::Instruction& value : llvm::make_early_inc_range(llvm::reverse(*block))) {
      if (!is_cheap(value)) continue;
      for (llvm::Use& use : llvm::make_early_inc_range(value.uses())) {
        auto* user = llvm::cast<llvm::Instruction>(use.getUser());
        if (user->getParent() == block || !MayUseCopy(use)) continue;
        llvm::Instruction* copy = value.clone();
        copy->insertBefore(user->getIterator());
        use.set(copy);
      }
      if (!value.use_empty()) continue;
      llvm::salvageDebugInfo(value);
      value.eraseFromParent();
    }
  }
}

bool IsIntegerCast(const llvm::Instruction& value) {
  return llvm::isa<llvm::ZExtInst, llvm::SExtInst, llvm::TruncInst>(value);
}

bool IsAtConstantOffset(const llvm::Instruction& value) {
  const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&value);
  return address != nullptr && address->hasAllConstantIndices();
}

}  // namespace

std::function<void(llvm::Function&)> FindBackEndHint(llvm::StringRef name) {
  using F = llvm::Function;
  if (name.consume_front("likely=")) {
    const Weigher weigh = WeigherFor(name);
    if (weigh == nullptr) return nullptr;
    return [weigh](F& f) { WeighBranches(f, weigh); };
  }
  return llvm::StringSwitch<void (*)(F&)>(name)
      .Case("blocks=reversed", ReverseBlocks)
      .Case("blocks=sorted", SortBlocks)
      .Case("copy-casts", [](F& f) { CopyToUsers(f, IsIntegerCast); })
      .Case("copy-addresses", [](F& f) { CopyToUsers(f, IsAtConstantOffset); })
      .Case("rebase=move", [](F& f) { RebasePointers(f, /*keeps_base=*/false); })
      .Case("rebase=add", [](F& f) { RebasePointers(f, /*keeps_base=*/true); })
      .Default(nullptr);
}

}  // namespace passgym::service
