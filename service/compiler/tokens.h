// A module in the words of service/api/vocabulary.h.
#pragma once

#include <cstdint>
#include <vector>

#include <llvm/IR/Module.h>

namespace passgym::service {

int32_t OpcodeToken(const llvm::Instruction& instruction);
int32_t TypeToken(const llvm::Type& type);

// docs/observations.md has the grammar.
std::vector<int64_t> Tokenize(const llvm::Module& module);

}  // namespace passgym::service
