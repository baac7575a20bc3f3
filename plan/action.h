#pragma once

#include <compare>
#include <string>

namespace passgym::plan {

// One step that an agent or a search can take.
struct Action {
  std::string name;
  // A list of module passes. Those that depend on the program, such as the baseline and its stages,
  // are in it by name: see baseline_stages.h.
  std::string passes;

  auto operator<=>(const Action&) const = default;
};

}  // namespace passgym::plan
