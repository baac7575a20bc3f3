// The baseline pipeline and its main stages, cut out of what clang prints for a program's flags.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "service/client/unit.h"

namespace passgym {

struct BaselineStage {
  std::string_view name;
  std::string (*cut)(const Unit& unit);
};

std::span<const BaselineStage> BaselineStages();

// Null if there is none.
const BaselineStage* FindBaselineStage(std::string_view name);

}  // namespace passgym
