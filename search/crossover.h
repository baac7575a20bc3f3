#pragma once

#include "base/rng.h"
#include "plan/plan.h"

namespace passgym::search {

// The first's opening, with the choices that both have, and three in four of the others.
inline plan::Plan Crossover(plan::Plan first, const plan::Plan& second, base::Rng& rng) {
  constexpr double kInheritanceChance = 0.75;
  for (const plan::Edit& edit : plan::EditsBetween(first, second)) {
    if (rng.Chance(edit.removes ? 1 - kInheritanceChance : kInheritanceChance)) first.Apply(edit);
  }
  return first;
}

}  // namespace passgym::search
