// Positions of local values within their function, kept in the instructions so that no map is
// needed. They hold from the last fingerprint until a pass runs.
#pragma once

#include <llvm/IR/Function.h>

namespace passgym::service {

// LLVM caches in this private field an instruction's order within its block. Any numbers that rise
// through the block serve it as well as its own. An explicit instantiation may name the field.
unsigned& OrderField(llvm::Instruction& instruction);

template <unsigned llvm::Instruction::* Member>
struct OrderAccess {
  friend unsigned& OrderField(llvm::Instruction& instruction) { return instruction.*Member; }
};
template struct OrderAccess<&llvm::Instruction::Order>;

inline void SetPlace(const llvm::Instruction& instruction, unsigned place) {
  OrderField(const_cast<llvm::Instruction&>(instruction)) = place;
}

// From 1.
inline unsigned PlaceOf(const llvm::Instruction& instruction) {
  return OrderField(const_cast<llvm::Instruction&>(instruction));
}

inline unsigned PlaceOf(const llvm::BasicBlock& block) {
  return block.empty() ? 0 : PlaceOf(block.front());
}

inline uint64_t PlaceOf(const llvm::Instruction& user, const llvm::Use& use) {
  return uint64_t{PlaceOf(user)} << 32 | (&use - user.op_begin());
}

// Null for an instruction that a pass has taken out and not deleted.
inline const llvm::Function* OwnerOf(const llvm::Instruction& instruction) {
  return instruction.getParent() != nullptr ? instruction.getParent()->getParent() : nullptr;
}

}  // namespace passgym::service
