// Tunes each member by itself, side by side, unless an earlier run has tuned the same code.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "driver/config.h"
#include "driver/project/figures.h"
#include "driver/project/members.h"
#include "driver/project/options.h"

namespace passgym::driver {

struct OwnBest {
  Setting setting;
  std::vector<Figure> figures;
  // What the configuration has now, if that still works.
  std::optional<Setting> stored;
  std::vector<Figure> stored_figures;
  bool drops_stored = false;  // Whether it has one that does not.
  std::optional<LinkFigures> link;
  bool is_reused = false;
  std::string problem;  // Why the member cannot be tuned, if so.
};

// Each result goes to the store in `work` as it comes. A member keeps what `config` has for it,
// unless the search does better.
std::vector<OwnBest> TuneEach(std::span<const Member> members, const ProjectOptions& options,
                              const Config& config, const std::filesystem::path& work);

}  // namespace passgym::driver
