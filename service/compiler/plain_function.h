// A quick way to tell that an ordinary function is valid. LLVM's verifier spends most of its time
// on attributes and metadata that it has accepted many times before, and on rules for rare things.
//
// This only ever vouches for a function. Debug info, exceptions, atomics, most intrinsics, a new
// form of call or of attachment, and any fault are all left for LLVM's verifier to judge.
#pragma once

#include <cstdint>

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

namespace passgym::service {

// Whether a function's attributes make demands of the calls to it, or of the uses of an argument.
bool BindsCalls(llvm::AttributeList attributes);

// Serves one module.
class PlainFunctions {
 public:
  // Notes the forms of the calls and the attachments in a function that is valid.
  void Learn(const llvm::Function& function);

  // False if in doubt. Only the body can have changed since the function was last valid, and its
  // instructions have their places.
  bool IsValid(const llvm::Function& function) const;

 private:
  llvm::DenseSet<uint64_t> accepted_;
};

}  // namespace passgym::service
