#include "service/passes/rebase.h"

#include <set>
#include <span>

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "service/passes/contract/functions.h"
#include "service/passes/contract/tail_calls.h"

namespace passgym::service {
namespace {

// To work out a new pointer, and for the moves and spills that holding it brings.
constexpr int kBytesForPointer = 14;

// For one base. These bound the work.
constexpr int kMostPointers = 8;
constexpr size_t kMostMiddles = 256;

struct Access {
  llvm::Use* pointer;
  int64_t offset;
  int64_t bytes;
};
using Accesses = std::vector<Access>;

// What its offset adds to an instruction.
int BytesForOffset(const llvm::Triple& triple, int64_t offset, int64_t size) {
  if (triple.isX86()) return llvm::isInt<8>(offset) ? 0 : 3;
  const int64_t scale = triple.isRISCV() ? size : std::min<int64_t>(size, 4);
  if (offset >= 0 && offset < 32 * scale && offset % scale == 0 && (!triple.isRISCV() || size >= 4))
    return 0;
  const bool fits = triple.isRISCV() ? llvm::isInt<12>(offset) : offset > -256 && offset < 4096;
  return fits ? 2 : 6;
}

// A call stays a jump only if an argument on the stack reaches it just as it came in.
bool ReachesRecurringJump(const llvm::Argument& argument) {
  return llvm::any_of(argument.users(), [](const llvm::User* user) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
    return call != nullptr && IsInTailPosition(*call) && MayRecur(*call);
  });
}

llvm::MapVector<llvm::Value*, Accesses> AccessesByBase(llvm::Function& function,
                                                       const llvm::DominatorTree& tree) {
  const llvm::DataLayout& layout = function.getDataLayout();
  llvm::MapVector<llvm::Value*, Accesses> accesses;
  for (llvm::Instruction& each : instructions(function)) {
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(each) ||
        !tree.isReachableFromEntry(each.getParent()))
      continue;
    llvm::Use& pointer = each.getOperandUse(each.getNumOperands() - 1);
    llvm::APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
    llvm::Value* base = pointer;
    while (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(base)) {
      if (!address->hasAllConstantIndices()) break;
      llvm::APInt step(offset.getBitWidth(), 0);
      if (!address->accumulateConstantOffset(layout, step)) break;
      offset += step;
      base = address->getPointerOperand();
    }
    const llvm::TypeSize size = layout.getTypeStoreSize(llvm::getLoadStoreType(&each));
    const auto* argument = llvm::dyn_cast<llvm::Argument>(base);
    const bool is_in_register =
        argument != nullptr
            ? !argument->hasPassPointeeByValueCopyAttr() && !argument->hasSwiftErrorAttr()
            : llvm::isa<llvm::LoadInst, llvm::CallInst, llvm::PHINode>(base);
    if (is_in_register && !size.isScalable() && !size.isZero() && offset.isSignedIntN(24) &&
        base->getType()->getPointerAddressSpace() == 0)
      accesses[base].push_back({&pointer, offset.getSExtValue(), int64_t(size.getFixedValue())});
  }
  return accesses;
}

class Rebasing {
 public:
  Rebasing(llvm::Function& function, bool keeps_base)
      : function_(function),
        triple_(function.getParent()->getTargetTriple()),
        tree_(function),
        keeps_base_(keeps_base) {}

  void Run() {
    for (auto& [base, accesses] : AccessesByBase(function_, tree_)) {
      const auto* argument = llvm::dyn_cast<llvm::Argument>(base);
      if (argument != nullptr && ReachesRecurringJump(*argument)) continue;
      int left = keeps_base_ ? kMostPointers : 1;
      while (left > 0 && Rebase(*base, accesses)) --left;
    }
    llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused_);
  }

 private:
  int SavingAt(int64_t middle, const Access& access) const {
    return BytesForOffset(triple_, access.offset, access.bytes) -
           BytesForOffset(triple_, access.offset - middle, access.bytes);
  }

  // Drops the accesses that it has dealt with. False if no pointer pays.
  bool Rebase(llvm::Value& base, Accesses& accesses) {
    std::set<int64_t> middles;
    for (const Access& each : accesses) {
      if (middles.size() < kMostMiddles && BytesForOffset(triple_, each.offset, each.bytes) > 0)
        middles.insert((each.offset & ~int64_t{3}) + (triple_.isX86() ? 128 : 0));
    }
    if (triple_.isX86()) middles.insert(128);
    int most = kBytesForPointer;
    if (!keeps_base_)
      most += 2 * static_cast<int>(llvm::count_if(base.users(), llvm::IsaPred<llvm::CallBase>));
    std::optional<int64_t> best;
    for (const int64_t middle : middles) {
      int saving = 0;
      for (const Access& each : accesses)
        saving += keeps_base_ ? std::max(SavingAt(middle, each), 0) : SavingAt(middle, each);
      if (saving <= most) continue;
      most = saving;
      best = middle;
    }
    if (!best) return false;
    const auto moved = std::ranges::stable_partition(
        accesses, [&](const Access& each) { return keeps_base_ && SavingAt(*best, each) <= 0; });
    llvm::Instruction* place = PlaceFor(moved);
    if (place == nullptr) return false;
    llvm::IRBuilder<> builder(place);
    llvm::Value* address = Offset(builder, &base, *best);
    llvm::Value* middle = Opaque(address, /*stays=*/false, builder);
    for (const Access& each : moved) Rewrite(*each.pointer, middle, each.offset - *best);
    accesses.erase(moved.begin(), moved.end());
    if (!keeps_base_) {
      for (llvm::Use& use : llvm::make_early_inc_range(base.uses())) {
        if (use.getUser() != address && MayRewrite(use) && tree_.dominates(middle, use) &&
            llvm::cast<llvm::Instruction>(use.getUser())->getParent() != place->getParent())
          Rewrite(use, middle, -*best);
      }
    }
    return true;
  }

  // A call that may be a jump keeps its arguments, of which its caller may return one.
  static bool MayRewrite(const llvm::Use& use) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
    return call != nullptr ? !call->isTailCall() || !IsInTailPosition(*call)
                           : llvm::isa<llvm::GetElementPtrInst, llvm::StoreInst>(use.getUser());
  }

  llvm::Instruction* PlaceFor(std::span<const Access> accesses) const {
    llvm::Instruction* place = nullptr;
    for (const Access& each : accesses) {
      auto* user = llvm::cast<llvm::Instruction>(each.pointer->getUser());
      place = place == nullptr ? user : tree_.findNearestCommonDominator(place, user);
    }
    return place->isEHPad() ? nullptr : place;
  }

  llvm::Value* Offset(llvm::IRBuilder<>& builder, llvm::Value* pointer, int64_t offset) const {
    return builder.CreatePtrAdd(
        pointer, llvm::ConstantInt::getSigned(
                     function_.getDataLayout().getIndexType(pointer->getType()), offset));
  }

  void Rewrite(llvm::Use& use, llvm::Value* middle, int64_t offset) {
    llvm::IRBuilder<> builder(llvm::cast<llvm::Instruction>(use.getUser()));
    if (llvm::isa<llvm::GetElementPtrInst>(use)) unused_.emplace_back(use);
    use.set(Offset(builder, middle, offset));
  }

  llvm::Function& function_;
  const llvm::Triple& triple_;
  llvm::DominatorTree tree_;
  bool keeps_base_;
  llvm::SmallVector<llvm::WeakTrackingVH> unused_;
};

}  // namespace

void RebasePointers(llvm::Function& function, bool keeps_base) {
  const llvm::Triple& triple = function.getParent()->getTargetTriple();
  if (triple.isX86() || triple.isRISCV() || triple.isThumb()) Rebasing(function, keeps_base).Run();
}

}  // namespace passgym::service
