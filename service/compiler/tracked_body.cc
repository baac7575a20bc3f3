#include "service/compiler/tracked_body.h"

#include <utility>

#include "service/compiler/body_walk.h"
#include "service/compiler/places.h"

namespace passgym::service {

using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;

// Writes over the last trace, and notices any difference. An address may have been freed and used
// again, but what lives there now is either traced in full, a referent, or never freed.
class TrackedBody::TraceSink {
 public:
  explicit TraceSink(std::vector<uint64_t>& trace)
      : trace_(trace), next_(trace.data()), end_(next_ + trace.size()) {}

  template <typename... Numbers>
  void Add(Numbers... numbers) {
    if (end_ - next_ < static_cast<ptrdiff_t>(sizeof...(numbers))) [[unlikely]] {
      Grow();
    }
    uint64_t* next = next_;
    uint64_t differences = differences_;
    const auto put = [&](uint64_t number) {
      differences |= std::exchange(*next++, number) ^ number;
    };
    (put(static_cast<uint64_t>(numbers)), ...);
    next_ = next;
    differences_ = differences;
  }

  static uint64_t Of(const void* address) { return reinterpret_cast<uintptr_t>(address); }
  static uint64_t Of(llvm::AttributeList attributes) { return Of(attributes.getRawPointer()); }
  // With its kind: an integer, which is part of the skeleton, may lie where a referent once did.
  static uint64_t Of(const llvm::Value* value) {
    return Of(static_cast<const void*>(value)) ^ uint64_t { value->getValueID() } << 56;
  }

  void Meet(const llvm::Value& value) { Add(Of(&value)); }
  void Meet(const Instruction& instruction) {
    SetPlace(instruction, ++instructions_);
    Add(Of(&instruction), Of(instruction.op_begin()));
  }
  // A constant's uses run through other functions, and are hashed with the constant.
  void Meet(const llvm::Use& use) {
    Add(llvm::isa<llvm::Constant>(use.get()) ? 0 : Of(use.getNext()));
  }

  // Whether the trace is as it was.
  bool Finish() {
    trace_.resize(next_ - trace_.data());
    return differences_ == 0 && next_ == end_;
  }

  unsigned instructions() const { return instructions_; }

 private:
  [[gnu::noinline]] void Grow() {
    const ptrdiff_t used = next_ - trace_.data();
    trace_.resize(trace_.size() + trace_.size() / 2 + 64);
    next_ = trace_.data() + used;
    end_ = trace_.data() + trace_.size();
    differences_ = 1;
  }

  std::vector<uint64_t>& trace_;
  uint64_t* next_;
  uint64_t* end_;
  unsigned instructions_ = 0;
  uint64_t differences_ = 0;
};

// Names local values by their places, and referents by the order in which they first appear.
class TrackedBody::SkeletonSink {
 public:
  SkeletonSink(const llvm::Function& function, TrackedBody& body, ValueHasher& hash,
               Scratch& scratch)
      : function_(function), body_(body), hash_(hash), scratch_(scratch) {}

  template <typename... Numbers>
  void Add(Numbers... numbers) {
    scratch_.content.Add(numbers...);
  }

  uint64_t Of(const llvm::Type* type) { return hash_.Of(type); }
  uint64_t Of(llvm::AttributeList attributes) { return hash_.Of(attributes); }
  uint64_t Of(const llvm::Metadata* metadata) { return OfReferent(metadata); }
  uint64_t Of(const llvm::Value* value) {
    if (const auto* instruction = dyn_cast<Instruction>(value)) {
      return OfLocal(kInstruction, PlaceOf(*instruction), OwnerOf(*instruction));
    }
    if (const auto* integer = dyn_cast<llvm::ConstantInt>(value)) return hash_.Of(*integer);
    if (const auto* block = dyn_cast<llvm::BasicBlock>(value)) {
      return OfLocal(kBlock, PlaceOf(*block), block->getParent());
    }
    if (const auto* argument = dyn_cast<llvm::Argument>(value)) {
      return OfLocal(kArgument, argument->getArgNo(), argument->getParent());
    }
    return OfReferent(value);
  }

  void Meet(const llvm::Value& value) {
    if (!value.hasOneUse()) AddUsers(value, scratch_.use_order);
  }
  // Printed IR lists a block's predecessors in the order of its uses.
  void Meet(const llvm::BasicBlock& block) {
    Add(kBlock);
    AddUsers(block, scratch_.content);
  }
  void Meet(const llvm::Use& /*use*/) {}

 private:
  enum Kind : uint64_t { kStray = 8, kInstruction, kBlock, kArgument, kReferent };

  uint64_t OfLocal(Kind kind, uint64_t place, const llvm::Function* owner) const {
    return owner == &function_ ? place << 8 | kind : kStray;
  }

  template <typename Referent>
  uint64_t OfReferent(const Referent* referent) {
    const auto [entry, is_new] =
        scratch_.referent_numbers.try_emplace(referent, body_.referents_.size());
    if (is_new) body_.referents_.emplace_back(referent);
    return entry->second << 8 | kReferent;
  }

  void AddUsers(const llvm::Value& value, Words& words) const {
    for (const llvm::Use& use : value.uses()) {
      const auto* user = dyn_cast<Instruction>(use.getUser());
      if (user != nullptr && OwnerOf(*user) == &function_) words.Add(PlaceOf(*user, use));
    }
  }

  const llvm::Function& function_;
  TrackedBody& body_;
  ValueHasher& hash_;
  Scratch& scratch_;
};

void TrackedBody::Update(const llvm::Function& function, ValueHasher& hash, Scratch& scratch) {
  TraceSink trace(trace_);
  BodyWalk(trace).AddBody(function);
  if (trace.Finish()) return;

  instructions_ = trace.instructions();
  referents_.clear();
  scratch.referent_numbers.clear();
  SkeletonSink skeleton(function, *this, hash, scratch);
  BodyWalk(skeleton).AddBody(function);
  skeleton_ = scratch.content.Finish();
  use_order_ = scratch.use_order.Finish();
}

base::Digest TrackedBody::Hash(const llvm::Function& function, ValueHasher& hash,
                               Words& words) const {
  hash.Enter(&function);
  words.Add(skeleton_);
  words.Add(hash.Of(&function));
  for (const auto referent : referents_) {
    const auto* value = dyn_cast<const llvm::Value*>(referent);
    words.Add(value != nullptr ? hash.Of(value) : hash.Of(cast<const llvm::Metadata*>(referent)));
  }
  return words.Finish();
}

}  // namespace passgym::service
