// A module as it comes from the user. What is wrong with it is thrown as an InputError.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/goal.h"
#include "service/compiler/target.h"

namespace passgym::service {

// The flags that make clang generate the code that users' IR asks for.
std::vector<std::string> InspectIr(std::string_view ir, const std::string& name);

struct PreparedIr {
  std::string bitcode;
  std::vector<std::string> opt_args;  // With passgym-prepare, these make `opt` do the same.
  std::vector<std::string> notes;     // What was changed that the user should know.
};

// Verifies users' IR and leaves it as clang would have before its first pass.
PreparedIr PrepareIr(std::string_view ir, const std::string& name, const Cc1Args& cc1,
                     plan::Goal goal);

// The symbols that the module expects from elsewhere, apart from library functions that LLVM knows.
std::vector<std::string> Externals(const llvm::Module& module);

bool IsForThisMachine(const llvm::Module& module);

// Whether any function takes a `restrict` pointer.
bool HasRestrict(const llvm::Module& module);

void CheckInstructionLimit(int64_t instructions, const std::string& name);

}  // namespace passgym::service
