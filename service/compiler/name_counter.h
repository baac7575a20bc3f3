// The counter with which a module makes a taken name unique (.str.1, .str.2). Bitcode does not hold
// it and LLVM has no accessor, yet without it a restored module would name new globals differently.
#pragma once

#include <cstdint>

#include <llvm/IR/Module.h>

namespace passgym {

uint32_t& NameCounter(llvm::Module& module);

}  // namespace passgym
