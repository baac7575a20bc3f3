#include "service/api/pipeline.h"

#include <algorithm>
#include <sstream>

#include "service/support/text.h"

namespace passgym {

bool HasOnlyFunctionPasses(std::string_view step) {
  return std::ranges::all_of(SplitPasses(step),
                             [](const std::string& pass) { return pass.starts_with("function("); });
}

std::string Pipeline::Text() const {
  std::vector<std::string> parts;
  for (const std::string& step : steps) {
    parts.push_back(step);
    if (&step == &steps.back()) break;
    parts.emplace_back("invalidate<all>");
    // This analysis survives invalidate<all>. Function passes cannot have computed it.
    if (!HasOnlyFunctionPasses(step)) parts.emplace_back("invalidate<globals-aa>");
  }
  return parts.empty() ? "no-op-module" : Join(parts, ",");
}

std::vector<std::string> SplitSteps(std::string_view text) {
  std::vector<std::string> steps;
  std::istringstream words{std::string(text)};
  const auto is_open = [](const std::string& step) {
    return step.ends_with(',') || std::ranges::count(step, '(') > std::ranges::count(step, ')') ||
           std::ranges::count(step, '<') > std::ranges::count(step, '>');
  };
  for (std::string word; words >> word;) {
    if (!steps.empty() && (is_open(steps.back()) || word.find_first_of(",(<") == 0)) {
      steps.back() += word;
    } else {
      steps.push_back(word);
    }
  }
  return steps;
}

std::vector<std::string> SplitPasses(std::string_view text) {
  std::vector<std::string> passes(1);
  int depth = 0;
  for (const char c : text) {
    depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    if (c == ',' && depth == 0) {
      passes.emplace_back();
    } else {
      passes.back() += c;
    }
  }
  return passes;
}

}  // namespace passgym
