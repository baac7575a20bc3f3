// Clause 6. Two kinds of operation round otherwise once LLVM sees constants in them. It folds a
// multiply-add by rules of its own, whether or not the processor fuses it. And it folds or rewrites
// a maths call, so that pow(x, 2) becomes x * x. Some targets also stop fusing a sum of products
// when they vectorise it.
#pragma once

#include <memory>

#include <llvm/IR/InstrTypes.h>
#include <llvm/Target/TargetMachine.h>

#include "service/passes/contract/functions.h"

namespace passgym::service {

class FloatGuard {
 public:
  explicit FloatGuard(llvm::Module& module) : module_(module) {}

  // The operations that passes might show new constants to.
  std::vector<llvm::CallBase*> AtRisk();

  // The multiply-adds that the vectoriser might take apart.
  std::vector<llvm::CallBase*> InSums();

  // Makes the operation give what it gives at run time, whatever is later known of its operands.
  // Does nothing to any other call.
  void Pin(llvm::CallBase& call);

  // For a copy of the module that the reference's passes are to run on. It keeps the operations at
  // risk from being folded, so that Folded can name the functions where they would have been, or
  // where a sum was taken apart.
  void Watch();
  std::vector<std::string> Folded();

 private:
  const llvm::TargetMachine& machine();
  bool Fuses(llvm::CallBase& call);

  llvm::Module& module_;
  std::vector<std::string> unwatched_;
  std::unique_ptr<llvm::TargetMachine> machine_;
  llvm::DenseMap<std::pair<llvm::AttributeSet, llvm::Type*>, bool> fuses_;
};

}  // namespace passgym::service
