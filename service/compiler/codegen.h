#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Target/TargetMachine.h>

#include "service/api/bytes_by_kind.h"

namespace passgym::service {

// The object file that clang makes of this bitcode when it runs no passes. Throws CompilerFailure.
std::string GenerateObject(std::string_view bitcode, llvm::TargetMachine& machine);

// Changes the module, and leaves errors to its context's handler.
std::string GenerateObject(llvm::Module& module, llvm::TargetMachine& machine);

// What clang tells its back end about the target and its libraries.
void AddTargetAnalyses(llvm::legacy::PassManager& passes, llvm::TargetMachine& machine);

// Of an object file or a linked file. Throws InputError.
BytesByKind CountBytes(std::string_view object);

}  // namespace passgym::service
