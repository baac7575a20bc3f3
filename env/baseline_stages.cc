#include "env/baseline_stages.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.h"
#include "env/actions.h"
#include "service/api/pipeline.h"

namespace passgym {
namespace {

// The module passes before the inliner's, those of the inliner, and those after it.
template <int Part>
std::string Third(const Unit& unit) {
  const std::vector<std::string> passes = SplitPasses(unit.baseline_passes);
  const auto inliner = std::ranges::find_if(
      passes, [](const std::string& pass) { return pass.starts_with("cgscc(devirt"); });
  const std::array bounds = {passes.begin(), std::find(passes.begin(), inliner, "always-inline"),
                             inliner == passes.end() ? inliner : inliner + 1, passes.end()};
  if (bounds[Part] == bounds[Part + 1]) return Pipeline().Text();
  return Join({bounds[Part], bounds[Part + 1]}, ",");
}

// What the inliner runs on each function once it has inlined into it.
std::string Simplification(const Unit& unit) {
  const std::string& baseline = unit.baseline_passes;
  constexpr std::string_view kOpening = "function<eager-inv;no-rerun>(";
  const size_t start = baseline.find(kOpening);
  if (start == std::string::npos) return Pipeline().Text();
  const std::string element = SplitPasses(baseline.substr(start)).front();
  return "function(" + element.substr(kOpening.size());
}

constexpr std::array<BaselineStage, 5> kStages = {{
    {kBaselineAction, [](const Unit& unit) { return unit.baseline; }},
    {"baseline-early", Third<0>},
    {"baseline-inline", Third<1>},
    {"baseline-late", Third<2>},
    {"baseline-simplify", Simplification},
}};

}  // namespace

std::span<const BaselineStage> BaselineStages() { return kStages; }

const BaselineStage* FindBaselineStage(std::string_view name) {
  const auto* stage = std::ranges::find(kStages, name, &BaselineStage::name);
  return stage != kStages.end() ? stage : nullptr;
}

}  // namespace passgym
