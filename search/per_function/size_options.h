// LLVM's options that can make code smaller.
#pragma once

#include <span>
#include <string_view>
#include <vector>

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
};

std::span<const OptionGroup> SizeOptions();

}  // namespace passgym
