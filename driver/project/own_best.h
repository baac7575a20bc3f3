// Tunes each member by itself, side by side, unless an earlier run has tuned the same code.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "driver/project/figures.h"
#include "driver/project/members.h"
#include "driver/project/options.h"

namespace passgym {

struct OwnBest {
  Choice choice;
  std::vector<std::string> actions;
  std::vector<Figure> figures;
  bool is_reused = false;
  std::string problem;  // Why the member cannot be tuned, if so.
};

// Each result goes to the store in `work` as it comes.
std::vector<OwnBest> TuneEach(std::span<const Member> members, const ProjectOptions& options,
                              const std::filesystem::path& work);

}  // namespace passgym
