// Changes that keep a function's meaning and its blocks, but lead the back end to lay it out or to
// allocate its registers in another way. A later pass on IR would undo most of them.
#pragma once

#include <functional>

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/Function.h>

namespace passgym::service {

// Empty unless the name is one of these:
//   likely=KIND     Weighs the branches that have no weights, in favour of one kind of successor.
//   blocks=ORDER    Reorders the blocks, which breaks the back end's ties.
//   copy-casts      Repeats an integer cast at each use in another block, so that no register has
//   copy-addresses  to hold it in between. The same for an address at a constant offset.
std::function<void(llvm::Function&)> FindBackEndHint(llvm::StringRef name);

}  // namespace passgym::service
