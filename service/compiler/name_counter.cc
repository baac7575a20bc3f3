#include "service/compiler/name_counter.h"

#include <llvm/IR/ValueSymbolTable.h>

namespace passgym {

uint32_t& LastUnique(llvm::ValueSymbolTable& table);

// An explicit instantiation may name a private member.
template <uint32_t llvm::ValueSymbolTable::* Member>
struct NameCounterAccess {
  friend uint32_t& LastUnique(llvm::ValueSymbolTable& table) { return table.*Member; }
};
template struct NameCounterAccess<&llvm::ValueSymbolTable::LastUnique>;

uint32_t& NameCounter(llvm::Module& module) { return LastUnique(module.getValueSymbolTable()); }

}  // namespace passgym
