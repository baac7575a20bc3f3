// The counts of one function's body that tell how the back end will fare with it.
#pragma once

#include <llvm/IR/InstrTypes.h>

#include "models/code_features.h"

namespace passgym::service {

struct BodyCounts {
  explicit BodyCounts(llvm::Function& function);

  models::Counts<models::kKindNames> kinds;
  models::Counts<models::kBodyNames> body;
};

// Whether only a return, or a jump to one, follows it.
bool IsBeforeItsReturn(const llvm::CallBase& call);

}  // namespace passgym::service
