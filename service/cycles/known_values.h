// The values in one call of a function that follow from its arguments, without reading memory.
#pragma once

#include <cstdint>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instruction.h>

namespace passgym::cycles {

// Null stands for a value that is not known.
using Constants = std::vector<llvm::Constant*>;

// Pointers to data are held as integers. Each object gets a made-up address, aligned and far from
// all others, so that run-time checks find no overlap.
class AddressSpace {
 public:
  explicit AddressSpace(const llvm::DataLayout& layout) : layout_(layout) {}

  llvm::Constant* AddressOf(const llvm::Value& object, uint64_t offset = 0);
  bool AreInOneObject(const llvm::ConstantInt& a, const llvm::ConstantInt& b) const;
  const llvm::DataLayout& layout() const { return layout_; }

 private:
  const llvm::DataLayout& layout_;
  llvm::DenseMap<const llvm::Value*, uint64_t> numbers_;
};

// Whether Fold can know the result from the operands.
bool IsFoldable(const llvm::Instruction& instruction);

// Whether this gives the lanes that a tail-folded loop has left, from an index and a bound.
bool IsLaneMask(const llvm::Value& value);

class KnownValues {
 public:
  KnownValues(AddressSpace& addresses, unsigned vscale) : addresses_(addresses), vscale_(vscale) {}

  llvm::Constant* Get(llvm::Value* value) const;
  llvm::ConstantInt* GetInteger(llvm::Value* value) const {
    return llvm::dyn_cast_or_null<llvm::ConstantInt>(Get(value));
  }
  void Set(const llvm::Value* value, llvm::Constant* constant) { values_[value] = constant; }

  // The result of a foldable instruction, or null.
  llvm::Constant* Fold(llvm::Instruction& instruction) const;

 private:
  llvm::Constant* FoldAddress(llvm::User& address) const;
  llvm::Constant* FoldOperands(llvm::Instruction& instruction) const;

  AddressSpace& addresses_;
  unsigned vscale_;
  llvm::DenseMap<const llvm::Value*, llvm::Constant*> values_;
};

}  // namespace passgym::cycles
