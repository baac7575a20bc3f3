// The hash of one function's body, kept from step to step.
//
// A body is a skeleton, which only an edit of the body can change, and the things outside it that
// it refers to: globals, constants and metadata, which can change under it. A quick walk over
// addresses and fields tells whether the skeleton was touched. Only then is it hashed again.
#pragma once

#include <cstdint>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/PointerUnion.h>
#include <llvm/IR/Function.h>

#include "service/compiler/value_hasher.h"
#include "service/compiler/words.h"

namespace passgym::service {

class TrackedBody {
 public:
  // Memory that all bodies can share.
  struct Scratch {
    Words content;
    Words use_order;
    llvm::DenseMap<const void*, uint64_t> referent_numbers;
  };

  // Also gives the function's instructions their places.
  void Update(const llvm::Function& function, ValueHasher& hash, Scratch& scratch);

  // `hash` has started its walk, and `words` is empty.
  base::Digest Hash(const llvm::Function& function, ValueHasher& hash, Words& words) const;

  const base::Digest& use_order() const { return use_order_; }
  int64_t instructions() const { return instructions_; }

 private:
  class TraceSink;
  class SkeletonSink;

  std::vector<uint64_t> trace_;  // The body as it lies in memory.
  base::Digest skeleton_;
  base::Digest use_order_;
  std::vector<llvm::PointerUnion<const llvm::Value*, const llvm::Metadata*>> referents_;
  int64_t instructions_ = 0;
};

}  // namespace passgym::service
