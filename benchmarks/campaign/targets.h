// The machines that the campaign compiles for, and how their programs are started here.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/decisions.h"

namespace passgym::campaign {

struct Target {
  std::string name;
  std::string_view triple;
  plan::Targets kind;
  std::vector<std::string> emulator;  // Empty for this machine.
  // Sets of clang flags, with spaces between them. Each visit draws one.
  std::vector<std::string_view> settings;
  bool links = false;  // Whether decisions are made at the link, with -flto.

  // Its name, less the mark of a link.
  std::string Machine() const { return name.substr(0, name.find("-link")); }

  bool Has(const plan::Decision& decision) const {
    return decision.ActsOn(kind) &&
           (links ? decision.Serves(plan::Goal::kSize) : !decision.needs_link);
  }
};

std::span<const Target> Targets();

}  // namespace passgym::campaign
