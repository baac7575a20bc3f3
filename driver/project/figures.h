// What the searches over a project find.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "env/objective.h"
#include "plan/plan.h"
#include "search/link_changes.h"

namespace passgym::driver {

struct Figure {
  std::string part;  // The case, or which of a file's compiles.
  double baseline = 0;
  double cost = 0;
};

// The sums for size, and the geometric means for speed.
Figure TotalOf(std::span<const Figure> figures, const env::Objective& objective);

// The total's cost over its baseline.
double RatioOf(std::span<const Figure> figures, const env::Objective& objective);

struct LinkFigures {
  std::optional<service::BytesByKind> baseline_bytes;  // If the cost is bytes.
  std::optional<service::BytesByKind> bytes;
  std::vector<search::FunctionChange> functions;
};

struct Effect {
  std::string word;
  double loss = 0;  // How much more it all costs without, as a fraction.
};

struct SharedSetting {
  plan::Plan plan = plan::Plan::Baseline();
  std::string passes = "baseline";  // The same, for `passgym apply --passes` on the first member.
  std::vector<std::string> flags;
  std::vector<Effect> effects;
};

}  // namespace passgym::driver
