#pragma once

#include <llvm/IR/Function.h>

namespace passgym {

// LLVM folds a multiply-add of constants with one rounding, even for an x86 processor that would
// take two. So a pass that makes new constants first splits those that the processor would split.
void SplitUnfusedMultiplyAdds(llvm::Function& function);

}  // namespace passgym
