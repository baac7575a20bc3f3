// Whether a choice can act on a compile, and goes against nothing that the user has asked for.
#pragma once

#include <string>
#include <vector>

#include "plan/plan.h"

namespace passgym::plan {

struct Compilation {
  std::string triple;
  bool is_linked = false;
  std::vector<std::string> flags;    // For clang.
  std::vector<std::string> options;  // For LLVM.
};

// An option has its row whatever its value. Null for what the table lacks.
const Decision* RowOf(const Choice& choice);

bool Suits(const Choice& choice, const Compilation& compilation);

// Those of the flags that rule out a decision.
std::vector<std::string> ContraryFlags(const std::vector<std::string>& flags);

}  // namespace passgym::plan
