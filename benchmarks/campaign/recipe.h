// A group of decisions that are forced together, and the pipeline that makes them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/decisions.h"
#include "service/api/goal.h"
#include "service/api/pipeline.h"

namespace passgym::campaign {

// Where a choice is made. The numbers are stored.
enum Place {
  kAtStart,
  kBeforeInliner,
  kAfterInliner,
  kAtEnd,
  kInsideStage,  // Between two function passes of the baseline.
  // The others are in an episode with no baseline, as a gym's agent has. See Recipe::StartFor.
  kOnRawIr,
  kAfterSroa,
  kAfterInline,
  kAfterRotation,
  kAfterStages,
  kBeforeCleanup,   // Ahead of passes that make use of what it finds out.
  kBeforeDemotion,  // Ahead of reg2mem, which turns most changes of IR into changes of code.
  kPlaces
};

// The places in the baseline share their groups.
inline Place FamilyOf(Place place) { return place < kOnRawIr ? kAtStart : place; }

struct Choice {
  const plan::Decision* decision;
  std::string_view text;  // One of the decision's choices.
  Place place = kAtStart;
  uint64_t spot = 0;     // Picks one of the baseline's passes. An omission with 0 picks all.
  std::string function;  // Empty for all, except that inlining needs a callee.

  bool operator==(const Choice&) const = default;
};

struct Recipe {
  bool is_episode = false;
  std::vector<Choice> choices;

  // What choices for the place are added to.
  static Recipe StartFor(Place place);

  Recipe With(Choice choice) const;
  Recipe Without(size_t index) const;
  bool Has(const plan::Decision& decision) const;

  // Such as "the baseline with gvn at the end, -enable-ipra".
  std::string Describe() const;
};

// Whether a search or an environment for the goal can make the decision.
bool Serves(const plan::Decision& decision, Goal goal);

// Whether it makes sense there.
bool Fits(const plan::Decision& decision, Place place);

// Whether its passes can be kept to one function.
bool IsForOneFunction(const plan::Decision& decision);

// The built-in action's passes for a program, or empty if it has none there.
using ActionSpeller = std::function<std::string(std::string_view name)>;

Pipeline Spell(const Recipe& recipe, const ActionSpeller& passes_of);

}  // namespace passgym::campaign
