#pragma once

#include <optional>
#include <string>
#include <vector>

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "service/api/function_list.h"
#include "service/compiler/codegen.h"

namespace passgym::service {

// Keeps its back end from one module to the next, since making one takes as long as a small
// function. So LLVM's options have to be the same for each.
class FunctionSizer {
 public:
  explicit FunctionSizer(llvm::TargetMachine& machine) : machine_(machine) {}

  // Generates code for the named functions alone, which ruins the module. Gives the bytes of each
  // one's code and, in ELF, of its unwind entry, jump tables, constants and likely padding. They do
  // not depend on which others are named, and guide a search, but do not add up to the object's
  // size.
  FunctionCosts Sizes(llvm::Module& module, const std::vector<std::string>& names);

 private:
  llvm::TargetMachine& machine_;
  std::optional<BackEnd> back_end_;
};

}  // namespace passgym::service
