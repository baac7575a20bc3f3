// LLVM's options that can make code smaller.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "env/problem.h"

namespace passgym {

// Settings of which at most one is given.
struct OptionGroup {
  enum class Use {
    kInliner,
    kBackEnd,
    kUsual,  // For the back end, and the first setting helps more often than not.
    // These make a function's code depend on others', so they are tried last.
    kRegistersAcrossCalls,
    kOutliner,
  };

  struct Setting {
    std::string_view options;  // With spaces between them.
    double promise;            // Roughly in proportion to what a try saved on validation code.
  };

  Use use;
  std::vector<Setting> settings;

  bool TiesFunctions() const { return use > Use::kUsual; }

  // Whether it can change the cost of these functions, and is not set by the user's flags.
  bool Suits(const Problem& problem, const FunctionList& functions) const;
};

std::span<const OptionGroup> SizeOptions();

// The index of the group that has an option of this name. One past the last if none has.
size_t SizeOptionGroupOf(const std::string& option);

// Whether its group does.
bool TiesFunctions(const std::string& option);

}  // namespace passgym
