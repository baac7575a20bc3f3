// The baseline pipeline and its main stages, cut out of what clang prints for a program's flags.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace passgym {

struct BaselineStage {
  std::string_view name;
  std::string (*cut)(const std::string& baseline);
};

std::span<const BaselineStage> BaselineStages();

}  // namespace passgym
