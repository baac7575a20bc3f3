// Makes the plans that the launcher cannot make from the table of decisions alone.
//
// It is a module of its own, because its libraries take a third as long to load as clang does, and
// a build from what `project tune` wrote seldom needs it.
#pragma once

#include <string>

#include "driver/compile.h"
#include "plan/plan.h"

namespace passgym::driver {

// These throw Error.
class Speller {
 public:
  virtual ~Speller() = default;

  // As Resolved gives it.
  virtual plan::Plan Resolve(const plan::Plan& plan) = 0;

  // The default policy's. `fast_math` is as in Liberties.
  virtual plan::Plan Suggest(FlaggedCompile& compile, const std::string& fast_math) = 0;
};

// The caller owns the result.
extern "C" [[gnu::visibility("default")]] Speller* PassgymNewSpeller();

}  // namespace passgym::driver
