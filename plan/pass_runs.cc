#include "plan/pass_runs.h"

#include <format>
#include <map>
#include <optional>
#include <ranges>

#include "base/text.h"
#include "plan/pipeline.h"

namespace passgym::plan {
namespace {

enum class Nesting { kModule, kFunction, kLoop };

using Visit =
    std::function<std::string(const std::string& pass, Nesting nesting, std::string text)>;

// Nothing for a pass whose inner list is not to be edited.
std::optional<Nesting> NestingInside(std::string_view pass) {
  if (pass == "function") return Nesting::kFunction;
  if (pass == "loop" || pass == "loop-mssa") return Nesting::kLoop;
  if (pass == "cgscc" || pass == "devirt") return Nesting::kModule;
  return std::nullopt;
}

std::string Walk(const std::string& passes, Nesting nesting, const Visit& visit) {
  std::vector<std::string> elements = SplitPasses(passes);
  for (std::string& element : elements) {
    const std::string pass = element.substr(0, element.find_first_of("<("));
    const size_t open = element.find('(');
    if (const auto inside =
            open != element.npos && element.ends_with(')') ? NestingInside(pass) : std::nullopt) {
      const std::string inner =
          Walk(element.substr(open + 1, element.size() - open - 2), *inside, visit);
      element = inner.empty() ? "" : std::format("{}({})", element.substr(0, open), inner);
    }
    if (nesting != Nesting::kModule) element = visit(pass, nesting, std::move(element));
  }
  std::erase(elements, "");
  return base::Join(elements, ",");
}

}  // namespace

std::vector<Run> RunsIn(std::span<const std::string> steps) {
  std::vector<Run> runs;
  size_t before_inlining = 0;
  for (const std::string& step : steps) {
    Walk(step, Nesting::kModule, [&](const std::string& pass, Nesting nesting, std::string text) {
      runs.push_back({.pass = pass, .is_loop_pass = nesting == Nesting::kLoop});
      return text;
    });
    if (step.find("inline") != step.npos) before_inlining = runs.size();
  }
  std::map<std::string, int> counts;
  for (Run& run : std::views::reverse(runs)) run.number = ++counts[run.pass];
  for (Run& run : std::span(runs).first(before_inlining)) run.precedes_inlining = true;
  return runs;
}

void ReplaceRuns(std::span<std::string> steps,
                 const std::function<std::string(const Run&, std::string text)>& replace) {
  const std::vector<Run> runs = RunsIn(steps);
  auto next = runs.begin();
  for (std::string& step : steps) {
    step = Walk(step, Nesting::kModule, [&](const std::string&, Nesting, std::string text) {
      return replace(*next++, std::move(text));
    });
  }
}

}  // namespace passgym::plan
