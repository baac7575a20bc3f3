// How many values need a register at once, as far as IR shows it.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include "models/code_features.h"

namespace passgym::service {

void CountLiveValues(const llvm::Function& function, const llvm::LoopInfo& loops,
                     models::Counts<models::kBodyNames>& counts);

}  // namespace passgym::service
