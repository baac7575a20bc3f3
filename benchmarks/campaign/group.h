// A group of decisions that are forced together, and the plan that makes them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "plan/baseline_stages.h"
#include "plan/plan.h"

namespace passgym::campaign {

// Where a choice is made. The numbers are stored.
enum Place {
  kAtStart,
  kBeforeInliner,
  kAfterInliner,
  kAtEnd,
  kInsideStage,  // Ahead of a function pass of the baseline.
  // The others are in an episode with no baseline, as a gym's agent has. See Group::StartFor.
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

struct ForcedChoice {
  const plan::Decision* decision;
  const plan::Alternative* alternative;
  Place place = kAtStart;
  uint64_t spot = 0;  // Picks one run of a pass of the baseline. An omission with 0 picks all.
  plan::Site site;

  bool operator==(const ForcedChoice&) const = default;
};

struct Group {
  bool is_episode = false;
  std::vector<ForcedChoice> choices;

  // What choices for the place are added to.
  static Group StartFor(Place place);

  Group With(ForcedChoice choice) const;
  Group Without(size_t index) const;

  // Whether the choice would take the place of one of these.
  bool Excludes(const ForcedChoice& choice) const;

  plan::Plan ToPlan(const plan::Definitions& definitions) const;

  // Such as "the baseline with gvn at the end, -enable-ipra".
  std::string Describe() const;
};

// Whether it is forced for the goal. At -O3 that is all but the options that only serve size.
bool Serves(const plan::Decision& decision, plan::Goal goal);

// Whether it makes sense there.
bool Fits(const plan::Decision& decision, Place place);

// Whether it can be made for less than the module there.
bool MayNarrow(const ForcedChoice& choice);

}  // namespace passgym::campaign
