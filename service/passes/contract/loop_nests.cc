#include "service/passes/contract/loop_nests.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>

namespace passgym::service {
namespace {

struct Dimension {
  const llvm::SCEV* step;  // In bytes, without its sign.
  const llvm::Loop* loop;
};

// Whether each loop steps past all that the loops before it touch.
bool StepPastEachOther(llvm::ArrayRef<Dimension> dimensions, const llvm::SCEV* span,
                       const llvm::Loop& innermost, llvm::ScalarEvolution& evolution) {
  for (const Dimension& dimension : dimensions) {
    // What the tests ahead of the innermost loop show, such as that a bound is positive, counts.
    const llvm::SCEV* room = evolution.getMinusSCEV(dimension.step, span);
    if (!evolution.isKnownNonNegative(evolution.applyLoopGuards(room, &innermost))) return false;
    if (&dimension == &dimensions.back()) break;
    const llvm::SCEV* last = evolution.getSymbolicMaxBackedgeTakenCount(dimension.loop);
    if (llvm::isa<llvm::SCEVCouldNotCompute>(last)) return false;
    span = evolution.getAddExpr(
        span, evolution.getMulExpr(dimension.step,
                                   evolution.getTruncateOrZeroExtend(last, span->getType())));
  }
  return true;
}

// Whether the trips of the nest that store to one address differ in one loop at most. Any order of
// the loops then keeps their order.
bool StoresInOrder(llvm::StoreInst& store, const llvm::Loop& nest, unsigned depth,
                   llvm::ScalarEvolution& evolution) {
  const llvm::SCEV* address = evolution.getSCEV(store.getPointerOperand());
  llvm::SmallVector<Dimension> dimensions;
  while (!evolution.isLoopInvariant(address, &nest)) {
    const auto* walk = llvm::dyn_cast<llvm::SCEVAddRecExpr>(address);
    if (walk == nullptr || !walk->isAffine()) return false;
    const llvm::SCEV* step = walk->getStepRecurrence(evolution);
    if (!evolution.isLoopInvariant(step, &nest)) return false;
    dimensions.push_back({evolution.isKnownNegative(step) ? evolution.getNegativeSCEV(step) : step,
                          walk->getLoop()});
    address = walk->getStart();
  }
  if (dimensions.size() + 1 < depth) return false;
  const llvm::SCEV* size = evolution.getStoreSizeOfExpr(
      evolution.getEffectiveSCEVType(address->getType()), store.getValueOperand()->getType());
  const auto by_depth = [](const Dimension& a, const Dimension& b) {
    return a.loop->getLoopDepth() > b.loop->getLoopDepth();
  };
  const llvm::Loop& innermost = *nest.getLoopsInPreorder().back();
  bool is_distinct = StepPastEachOther(dimensions, size, innermost, evolution);
  while (!is_distinct && std::ranges::next_permutation(dimensions, by_depth).found)
    is_distinct = StepPastEachOther(dimensions, size, innermost, evolution);
  return is_distinct;
}

// The loads and stores. Nothing if the nest does anything else that has an order, or uses vectors.
std::optional<llvm::SmallVector<llvm::Instruction*>> AccessesIn(const llvm::Loop& nest) {
  llvm::SmallVector<llvm::Instruction*> accesses;
  for (llvm::BasicBlock* block : nest.blocks()) {
    for (llvm::Instruction& instruction : *block) {
      const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
        if (instruction.isAtomic() || instruction.isVolatile() ||
            llvm::getLoadStoreType(&instruction)->isVectorTy()) {
          return std::nullopt;
        }
        accesses.push_back(&instruction);
      } else if ((instruction.mayHaveSideEffects() || instruction.mayReadFromMemory()) &&
                 (intrinsic == nullptr || !intrinsic->isAssumeLikeIntrinsic())) {
        return std::nullopt;
      }
    }
  }
  return accesses;
}

// Its counters start, step and end the same on every trip of the loops around it, and nothing else
// passes from one of its trips to the next.
bool IsRectangular(const llvm::Loop& loop, const llvm::Loop& nest,
                   llvm::ScalarEvolution& evolution) {
  const auto is_counter = [&](llvm::PHINode& phi) {
    const auto* counter = evolution.isSCEVable(phi.getType())
                              ? llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(&phi))
                              : nullptr;
    return counter != nullptr && counter->getLoop() == &loop &&
           llvm::all_of(counter->operands(), [&](const llvm::SCEV* operand) {
             return evolution.isLoopInvariant(operand, &nest);
           });
  };
  const auto is_fixed_branch = [&](const llvm::BasicBlock* block) {
    const llvm::Instruction* end = block->getTerminator();
    const auto is_fixed = [&](const llvm::Value* value) { return nest.isLoopInvariant(value); };
    const auto* test =
        end->getNumOperands() > 1 ? llvm::dyn_cast<llvm::CmpInst>(end->getOperand(0)) : nullptr;
    return loop.isInnermost() || loop.getSubLoops().front()->contains(block) ||
           loop.isLoopExiting(block) || end->getNumSuccessors() == 1 ||
           is_fixed(end->getOperand(0)) ||
           (test != nullptr && llvm::all_of(test->operand_values(), is_fixed));
  };
  const llvm::SCEV* trips = evolution.getBackedgeTakenCount(&loop);
  return loop.getSubLoops().size() <= 1 && loop.getExitingBlock() != nullptr &&
         !llvm::isa<llvm::SCEVCouldNotCompute>(trips) && evolution.isLoopInvariant(trips, &nest) &&
         llvm::all_of(loop.getHeader()->phis(), is_counter) &&
         llvm::all_of(loop.blocks(), is_fixed_branch);
}

}  // namespace

bool MayInterchange(llvm::Loop& nest, llvm::ScalarEvolution& evolution, llvm::AAResults& aliases) {
  constexpr size_t kDeepest = 6;
  const auto loops = nest.getLoopsInPreorder();
  const auto accesses = AccessesIn(nest);
  if (!accesses || loops.size() > kDeepest || !llvm::all_of(loops, [&](const llvm::Loop* loop) {
        return IsRectangular(*loop, nest, evolution);
      })) {
    return false;
  }
  const auto anywhere_in = [](const llvm::Instruction* access) {
    return llvm::MemoryLocation::getBeforeOrAfter(llvm::getLoadStorePointerOperand(access));
  };
  return llvm::all_of(*accesses, [&](llvm::Instruction* access) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(access);
    if (store == nullptr) return true;
    const auto is_same_or_apart = [&](llvm::Instruction* other) {
      return (evolution.getSCEV(llvm::getLoadStorePointerOperand(other)) ==
                  evolution.getSCEV(store->getPointerOperand()) &&
              llvm::getLoadStoreType(other) == llvm::getLoadStoreType(store)) ||
             aliases.isNoAlias(anywhere_in(store), anywhere_in(other));
    };
    return loops.back()->contains(store) && StoresInOrder(*store, nest, loops.size(), evolution) &&
           llvm::all_of(*accesses, is_same_or_apart);
  });
}

bool MayJam(llvm::Loop& outer, llvm::ScalarEvolution& evolution) {
  const auto accesses = AccessesIn(outer);
  return accesses && llvm::all_of(*accesses, [&](llvm::Instruction* access) {
           auto* store = llvm::dyn_cast<llvm::StoreInst>(access);
           return store == nullptr || !outer.getSubLoops().front()->contains(store) ||
                  StoresInOrder(*store, outer, /*depth=*/2, evolution);
         });
}

}  // namespace passgym::service
