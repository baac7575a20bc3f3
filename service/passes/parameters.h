// The text between the angle brackets of one of our passes. A pass's `Parse` returns nothing for
// parameters that it does not understand, and LLVM then reports the pass as unknown.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace passgym::service {

// Without the empty ones.
inline llvm::SmallVector<llvm::StringRef> Pieces(llvm::StringRef text, char separator) {
  llvm::SmallVector<llvm::StringRef> pieces;
  text.split(pieces, separator, /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return pieces;
}

}  // namespace passgym::service
