// Clause 2. A fortify check exists only where the size of its buffer is known, and inlining or
// constant propagation may be what makes it known.
#pragma once

#include <string>
#include <vector>

#include "service/passes/contract/functions.h"

namespace passgym {

// Marks each query for a size in a copy of the module that the reference's passes are to run on.
class SizeWatch {
 public:
  explicit SizeWatch(llvm::Module& copy);

  // After those passes: the functions of the `original` that gave some query its answer.
  FunctionGroup Answering(llvm::Module& original) const;

 private:
  llvm::Module& copy_;
  std::vector<std::string> askers_;  // By the number in a mark.
};

}  // namespace passgym
