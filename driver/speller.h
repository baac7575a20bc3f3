// Spells out the passes that settings stand for on one compile. Clang and the service are asked
// only what the settings leave open.
//
// It is a module of its own, because its libraries take a third as long to load as clang does, and
// a build from what `project tune` wrote does not need it.
#pragma once

#include <string>
#include <vector>

#include "driver/plan.h"
#include "service/api/pipeline.h"

namespace passgym {

class Speller {
 public:
  virtual ~Speller() = default;

  // Throws Error.
  virtual Pipeline Spell(const CompileSettings& settings, std::vector<std::string>& notes) = 0;
};

// `flags` are added to the compile's command. The caller owns the result.
extern "C" [[gnu::visibility("default")]] Speller* PassgymNewSpeller(
    const Compile& compile, const std::vector<std::string>& flags, Goal goal);

}  // namespace passgym
