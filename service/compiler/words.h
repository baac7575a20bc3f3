// A list of numbers to be hashed together.
#pragma once

#include <cstdint>

#include <llvm/ADT/SmallVector.h>

#include "base/digest.h"

namespace passgym::service {

class Words {
 public:
  template <typename... Values>
  void Add(Values... values) {
    (words_.push_back(static_cast<uint64_t>(values)), ...);
  }
  void Add(const base::Digest& digest) { Add(digest.low, digest.high); }

  // Also empties the list.
  base::Digest Finish() {
    const base::Digest digest =
        base::Digest::Of({reinterpret_cast<const char*>(words_.data()), words_.size_in_bytes()});
    words_.clear();
    return digest;
  }

 private:
  llvm::SmallVector<uint64_t, 0> words_;
};

}  // namespace passgym::service
