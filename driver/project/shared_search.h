// Finds the one setting that serves all members best, by the geometric mean of their costs.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "driver/project/own_best.h"

namespace passgym {

struct SharedResult {
  SharedSetting setting;
  // Without what depends on the program. Empty if either form fails on a member, or this one gains
  // nothing on them.
  std::optional<Choice> for_others;
  std::vector<Choice> choices;  // By member, as are the figures.
  std::vector<std::vector<Figure>> figures;
};

// `own` has each member's own best, which seeds the search.
SharedResult FindShared(std::span<const Member> members, std::span<const OwnBest> own,
                        const ProjectOptions& options);

}  // namespace passgym
