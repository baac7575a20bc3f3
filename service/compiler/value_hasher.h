// Hashes of the things that instructions refer to. None depends on an address, so a module hashes
// alike in every process and after a round trip through bitcode.
#pragma once

#include <cstdint>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace passgym::service {

// Folds values into `hash`, in order. Each round is a bijection of both of its inputs.
template <typename... Values>
uint64_t Mix(uint64_t hash, Values... values) {
  const auto round = [&hash](uint64_t value) {
    hash = (hash ^ (hash >> 29)) * 0x9e3779b97f4a7c15 + 0x632be59bd9b4e019;
    hash = ((hash ^ (hash >> 32)) + value) * 0xd6e8feb86659fd93;
    hash ^= hash >> 32;
  };
  (round(static_cast<uint64_t>(values)), ...);
  return hash;
}

uint64_t HashText(llvm::StringRef text);

class ValueHasher {
 public:
  explicit ValueHasher(const llvm::Module& module) : module_(module) {}

  // Starts a walk: forgets what passes can change. Instructions must have their places.
  void Start();

  // Says whose operands come next. Distinct metadata is numbered within it, so that its hash stays
  // when another global changes.
  void Enter(const llvm::GlobalValue* owner);

  uint64_t Of(const llvm::Value* value);  // Not a local one.
  uint64_t Of(const llvm::ConstantInt& integer);
  uint64_t Of(const llvm::Type* type) {
    const auto found = immutable_.find(type);
    return found != immutable_.end() ? found->second : OfUnseen(type);
  }
  uint64_t Of(llvm::AttributeList attributes);
  uint64_t Of(llvm::AttributeSet attributes);
  uint64_t Of(const llvm::Metadata* metadata);
  // Unlike Of, this looks inside a compile unit, which refers to most of a module's debug info.
  uint64_t OfRoot(const llvm::MDNode& node);

  // The constant expressions and aggregates met in this walk, in the order they were met.
  const std::vector<const llvm::Constant*>& composite_constants() const { return composites_; }

 private:
  uint64_t OfUnseen(const llvm::Type* type);
  uint64_t OfUnseen(const llvm::Value& value);
  uint64_t OfNode(const llvm::MDNode& node);
  uint64_t OfOperands(const llvm::MDNode& node);

  const llvm::Module& module_;
  // Types and attributes live as long as the context and never change.
  llvm::DenseMap<const void*, uint64_t> immutable_;
  llvm::DenseMap<const llvm::Value*, uint64_t> values_;
  llvm::DenseMap<const llvm::Metadata*, uint64_t> metadata_;
  std::vector<const llvm::Constant*> composites_;
  uint64_t next_identity_ = 0;
  llvm::DenseMap<const llvm::GlobalValue*, uint64_t> visits_;
};

}  // namespace passgym::service
