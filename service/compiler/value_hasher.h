// Hashes of the things that instructions refer to. None depends on an address, so a module hashes
// alike in every process and after a round trip through bitcode.
#pragma once

#include <cstdint>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace passgym {

uint64_t HashText(llvm::StringRef text);

class ValueHasher {
 public:
  explicit ValueHasher(const llvm::Module& module) : module_(module) {}

  // Starts a walk: forgets what passes can change, and numbers every global, argument, block and
  // instruction. Returns the number of instructions.
  int64_t Number();

  // Says whose operands come next. Local values and distinct metadata are numbered within it, so
  // that its hash stays when another global changes.
  void Enter(const llvm::GlobalValue* owner);

  // A local value's position in the module, counted from the start of the current owner.
  uint64_t PlaceOf(const llvm::Value& value) const { return values_.lookup(&value) - first_place_; }

  uint64_t Of(const llvm::Value* value) {
    if (llvm::isa<llvm::Instruction, llvm::Argument, llvm::BasicBlock>(value)) {
      return PlaceOf(*value);
    }
    return OfNonLocal(*value);
  }
  uint64_t Of(const llvm::Type* type);
  uint64_t Of(llvm::AttributeList attributes);
  uint64_t Of(llvm::AttributeSet attributes);
  uint64_t Of(const llvm::Metadata* metadata);
  // Unlike Of, this looks inside a compile unit, which refers to most of a module's debug info.
  uint64_t OfRoot(const llvm::MDNode& node);

  // The constant expressions and aggregates met in this walk, in the order they were met.
  const std::vector<const llvm::Constant*>& composite_constants() const { return composites_; }

 private:
  uint64_t OfNonLocal(const llvm::Value& value);
  uint64_t OfUnseen(const llvm::Value& value);
  uint64_t OfNode(const llvm::MDNode& node);
  uint64_t OfOperands(const llvm::MDNode& node);

  const llvm::Module& module_;
  // Types and attributes live as long as the context and never change.
  llvm::DenseMap<const void*, uint64_t> immutable_;
  // The place of each local value, and the hash of any other.
  llvm::DenseMap<const llvm::Value*, uint64_t> values_;
  llvm::DenseMap<const llvm::GlobalValue*, uint64_t> first_places_;
  llvm::DenseMap<const llvm::Metadata*, uint64_t> metadata_;
  std::vector<const llvm::Constant*> composites_;
  uint64_t first_place_ = 0;
  uint64_t next_identity_ = 0;
  llvm::DenseMap<const llvm::GlobalValue*, uint64_t> visits_;
};

}  // namespace passgym
