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

#include "base/digest.h"

namespace passgym::service {

struct Fingerprint {
  struct Function {
    llvm::Function* function;
    llvm::AttributeList attributes;
    base::Digest header;  // Less the attributes.
    // Zero for a declaration. Does not depend on other bodies, unless they share metadata. Of the
    // globals that it names, it covers the names, kinds and types.
    base::Digest body;
    base::Digest hidden;  // The order in which its own values are used.
  };

  base::Digest content;    // What shows in printed IR.
  base::Digest hidden;     // What does not, but steers passes: use-list order and the name counter.
  base::Digest globals;    // The content outside the bodies.
  base::Digest variables;  // The content outside the functions.
  std::vector<Function> functions;
  int64_t instructions = 0;
};

// Serves one module, and hashes again only the bodies that were touched since the last call.
class Fingerprinter {
 public:
  explicit Fingerprinter(llvm::Module& module);
  ~Fingerprinter();

  Fingerprint Take();

 private:
  class Walk;
  std::unique_ptr<Walk> walk_;
};

}  // namespace passgym::service
