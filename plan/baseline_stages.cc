#include "plan/baseline_stages.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.h"
#include "plan/decisions.h"
#include "plan/pipeline.h"

namespace passgym::plan {
namespace {

constexpr std::array<std::string_view, 3> kThirds = {"baseline-early", "baseline-inline",
                                                     "baseline-late"};

// The module passes before the inliner's, those of the inliner, and those after it.
std::string Third(size_t part, const std::string& baseline) {
  const std::vector<std::string> passes = SplitPasses(baseline);
  const auto inliner = std::ranges::find_if(passes, [](const std::string& pass) {
    return pass.starts_with("cgscc(devirt") || pass.starts_with("cgscc(inline");
  });
  const std::array bounds = {passes.begin(), std::find(passes.begin(), inliner, "always-inline"),
                             inliner == passes.end() ? inliner : inliner + 1, passes.end()};
  if (bounds.at(part) == bounds.at(part + 1)) return Pipeline().Text();
  return base::Join({bounds.at(part), bounds.at(part + 1)}, ",");
}

// What the inliner runs on each function once it has inlined into it.
std::string Simplification(const std::string& baseline) {
  constexpr std::string_view kOpening = "function<eager-inv;no-rerun>(";
  const size_t start = baseline.find(kOpening);
  if (start == std::string::npos) return Pipeline().Text();
  const std::string element = SplitPasses(baseline.substr(start)).front();
  return "function(" + element.substr(kOpening.size());
}

std::string ExpandOne(const std::string& element, const Definitions& definitions) {
  for (const std::string_view name :
       {kBaselineAction, kFastMathAction, kProfileAction, kSpecializeAction}) {
    if (element == name) return definitions(name);
  }
  if (element == "baseline-simplify") return Simplification(definitions(kPrintedBaseline));
  const auto* stage = std::ranges::find(kThirds, element);
  return stage == kThirds.end() ? element
                                : Third(stage - kThirds.begin(), definitions(kPrintedBaseline));
}

}  // namespace

std::string Expand(std::string_view passes, const Definitions& definitions) {
  std::vector<std::string> elements = SplitPasses(passes);
  for (std::string& element : elements) element = ExpandOne(element, definitions);
  std::erase(elements, "");
  return base::Join(elements, ",");
}

const char* SlotAfter(std::string_view step) {
  if (step == kBaselineAction) return plan::kEndSlot;
  const auto* stage = std::ranges::find(kThirds, step);
  return stage != kThirds.end() ? plan::kStageSlots[1 + (stage - kThirds.begin())] : nullptr;
}

std::vector<std::string> InStages(const std::vector<std::string>& opening) {
  std::vector<std::string> steps;
  for (const std::string& step : opening) {
    if (step == kBaselineAction) {
      steps.insert(steps.end(), kThirds.begin(), kThirds.end());
    } else {
      steps.push_back(step);
    }
  }
  return steps;
}

}  // namespace passgym::plan
