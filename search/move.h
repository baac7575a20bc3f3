#pragma once

#include <optional>
#include <string>
#include <vector>

#include "env/call_graph.h"
#include "plan/plan.h"

namespace passgym::search {

// A change to a plan. It is judged by the costs of a few functions, or else by the whole cost.
struct Move {
  enum class Purpose { kModule, kLastSlot, kAnySlot, kSingle, kTrimming };

  bool IsEmpty() const { return edits.empty() && !opening; }

  std::vector<plan::Edit> edits;
  std::optional<std::vector<std::string>> opening;
  Purpose purpose = Purpose::kModule;
  std::string function;       // That it was drawn for.
  env::Functions reach;       // Those whose cost it is likely to change. Empty for the module.
  std::vector<size_t> drawn;  // Which of FunctionMoves' choices went into it.
};

// The moves of one candidate: one for the module, or any number whose reaches are apart.
using Variant = std::vector<Move>;

inline plan::Plan With(plan::Plan plan, const Variant& moves) {
  for (const Move& move : moves) {
    if (move.opening) plan.opening = *move.opening;
    for (const plan::Edit& edit : move.edits) plan.Apply(edit);
  }
  return plan;
}

}  // namespace passgym::search
