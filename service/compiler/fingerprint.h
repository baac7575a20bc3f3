// Hashes a module by walking it, at a fraction of the cost of writing its bitcode. Passes cannot be
// trusted to say whether they changed anything, so this runs after every step.
//
// It covers everything that passes change. What they only read (the fields of debug-info types,
// say) is left to the digest of the program, with which every key starts.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <llvm/IR/Module.h>

#include "service/support/digest.h"

namespace passgym {

struct Fingerprint {
  struct Body {
    const llvm::Function* function;
    uint64_t hash;  // Does not depend on other functions' bodies, unless they share metadata.
  };

  Digest content;  // What shows in printed IR.
  Digest hidden;   // What does not, but steers passes: use-list order and the name counter.
  std::vector<Body> bodies;
  int64_t instructions = 0;
};

// Serves one module, whose types and attributes it remembers between calls.
class Fingerprinter {
 public:
  explicit Fingerprinter(llvm::Module& module);
  ~Fingerprinter();

  Fingerprint Take();

 private:
  class Walk;
  std::unique_ptr<Walk> walk_;
};

}  // namespace passgym
