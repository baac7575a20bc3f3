#pragma once

#include <string>
#include <vector>

#include "search/per_function/blueprint.h"

namespace passgym {

// A change that is judged by the costs of a few functions.
struct Move {
  enum class Purpose { kLastPasses, kAnyPasses, kInlining, kTidying };

  Change change;
  Purpose purpose = Purpose::kAnyPasses;
  std::string function;       // That it was drawn for.
  Functions reach;            // Those whose cost it is likely to change.
  std::vector<size_t> ideas;  // That went into it.
};

}  // namespace passgym
