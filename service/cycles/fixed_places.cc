#include "service/cycles/fixed_places.h"

#include <map>
#include <set>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/CodeGen/PseudoSourceValue.h>
#include <llvm/IR/Instructions.h>

namespace passgym::cycles {
namespace {

using Place = std::pair<const void*, int64_t>;  // A base and an offset.

// The back end sinks the arithmetic of an address into the loop that uses it.
bool IsFixed(const llvm::Value* value, const llvm::Loop* loop, int depth = 4) {
  if (!llvm::isa<llvm::Instruction>(value) || llvm::isa<llvm::AllocaInst>(value)) return true;
  if (loop == nullptr) return false;
  if (loop->isLoopInvariant(value)) return true;
  return depth > 0 &&
         llvm::isa<llvm::GetElementPtrInst, llvm::CastInst, llvm::BinaryOperator>(value) &&
         llvm::all_of(llvm::cast<llvm::User>(value)->operands(), [&](const llvm::Value* operand) {
           return IsFixed(operand, loop, depth - 1);
         });
}

std::optional<Place> PlaceOf(const Emitted& emitted, bool is_store, const llvm::LoopInfo& loops) {
  const llvm::MachineInstr& source = *emitted.source;
  for (const llvm::MachineMemOperand* access : source.memoperands()) {
    if (is_store ? !access->isStore() : !access->isLoad()) continue;
    const llvm::PseudoSourceValue* slot = access->getPseudoValue();
    if (slot != nullptr && slot->kind() == llvm::PseudoSourceValue::FixedStack) {
      return Place(slot, access->getOffset());
    }
    const llvm::Value* address = access->getValue();
    if (address == nullptr || !address->getType()->isPointerTy()) continue;
    int64_t offset = 0;
    const llvm::Value* base =
        llvm::GetPointerBaseWithConstantOffset(address, offset, source.getMF()->getDataLayout());
    if (IsFixed(base, loops.getLoopFor(source.getParent()->getBasicBlock()))) {
      return Place(base, offset + access->getOffset());
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Operation> WithFixedPlaces(std::span<const Emitted* const> trace,
                                       const llvm::LoopInfo& loops) {
  std::set<Place> stored;
  for (const Emitted* emitted : trace) {
    if (const auto place = PlaceOf(*emitted, /*is_store=*/true, loops)) stored.insert(*place);
  }
  std::map<Place, unsigned> numbers;
  for (const Emitted* emitted : trace) {
    const auto place = PlaceOf(*emitted, /*is_store=*/false, loops);
    if (place && stored.contains(*place)) numbers.try_emplace(*place, numbers.size());
  }
  const auto number = [&](const Emitted& emitted, bool is_store) -> std::optional<unsigned> {
    const auto place = PlaceOf(emitted, is_store, loops);
    const auto found = place ? numbers.find(*place) : numbers.end();
    return found != numbers.end() ? std::optional(found->second) : std::nullopt;
  };
  std::vector<Operation> operations;
  for (const Emitted* emitted : trace) {
    operations.push_back({emitted->instruction, number(*emitted, false), number(*emitted, true)});
  }
  return operations;
}

}  // namespace passgym::cycles
