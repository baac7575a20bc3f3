#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Target/TargetMachine.h>

namespace passgym::service {

// The object file that clang makes of this bitcode when it runs no passes. Throws CompilerFailure.
std::string GenerateObject(std::string_view bitcode, llvm::TargetMachine& machine);

// The back end's passes, as LLVM's options have them when this is made.
class BackEnd {
 public:
  // Throws CompilerFailure.
  explicit BackEnd(llvm::TargetMachine& machine);

  // Changes the module, and leaves errors to its context's handler. An object that may become a
  // result needs a new BackEnd, since LLVM does not promise that one run leaves no trace.
  std::string GenerateObject(llvm::Module& module);

 private:
  llvm::TargetMachine& machine_;
  llvm::SmallString<0> object_;
  llvm::raw_svector_ostream stream_{object_};
  llvm::legacy::PassManager passes_;
};

// What clang tells its back end about the target and its libraries.
void AddTargetAnalyses(llvm::legacy::PassManager& passes, llvm::TargetMachine& machine);

// Text plus data, as llvm-size prints them. Throws InputError.
int64_t ObjectSize(std::string_view object);

}  // namespace passgym::service
