#include "plan/pipeline.h"

#include <algorithm>
#include <format>
#include <sstream>

#include "base/text.h"
#include "plan/harmless_passes.h"
#include "plan/llvm_options.h"
#include "plan/safe_passes.h"

namespace passgym::plan {
namespace {

constexpr std::string_view kOptionOpening = "passgym-option<";
constexpr std::string_view kLoopHintsOpening = "passgym-loops<";

// Without it, LLVM takes a forced vector width as leave to reorder floating-point sums.
constexpr const char* kKeepOrder = "-hints-allow-reordering=false";

// With a profile, LLVM sinks a call that writes memory into a loop's cold block (llvm#213025).
constexpr std::string_view kProfileOpening = "passgym-profile<";
constexpr const char* kSinkNothing = "-max-uses-for-sinking=0";

constexpr const char* kAttributesForPlugin[] = {"skip-", "reassign-registers", "shorten-branches"};

}  // namespace

std::string OptionPass(std::string_view option) {
  const std::string_view bare =
      option.substr(std::min(option.find_first_not_of('-'), option.size()));
  if (bare.empty() || bare.find_first_of("(),<> \t") != std::string_view::npos) {
    throw base::InputError(std::format(
        "'{}' cannot stand in a pipeline; give it as a flag for clang, after -mllvm", option));
  }
  return std::format("{}{}>", kOptionOpening, bare);
}

std::string WithoutOptions(std::string passes,
                           const std::function<bool(const std::string&)>& is_unwanted) {
  for (size_t at = 0; (at = passes.find(kOptionOpening, at)) != passes.npos; ++at) {
    const size_t name = at + kOptionOpening.size();
    const size_t end = passes.find('>', name);
    if (is_unwanted("-" + passes.substr(name, end - name)))
      passes.replace(at, end + 1 - at, Pipeline().Text());
  }
  return passes;
}

bool MayAskForOptions(std::string_view step) {
  return step.find(kOptionOpening) != step.npos || step.find(kLoopHintsOpening) != step.npos ||
         step.find(kProfileOpening) != step.npos;
}

std::vector<std::string> Pipeline::Options() const {
  std::vector<std::string> options;
  bool forces_width = false;
  for (const std::string& step : steps) {
    forces_width = forces_width || step.find(kLoopHintsOpening) != std::string::npos;
    if (step.find(kProfileOpening) != std::string::npos) options.emplace_back(kSinkNothing);
    for (size_t at = step.find(kOptionOpening); at != std::string::npos;
         at = step.find(kOptionOpening, at)) {
      at += kOptionOpening.size();
      options.push_back("-" + step.substr(at, step.find('>', at) - at));
      RequireHarmlessOption(options.back());
    }
  }
  if (forces_width) options.emplace_back(kKeepOrder);
  return WithGuardOptions(std::move(options));
}

bool Pipeline::NeedsPluginInBackEnd() const {
  // The closing guard may ask for a skip.
  return std::ranges::any_of(steps, [](const std::string& step) {
    return step.starts_with(kConformPass) ||
           std::ranges::any_of(kAttributesForPlugin, [&](const char* attribute) {
             return step.find(std::format("passgym-attribute<{}", attribute)) != step.npos;
           });
  });
}

Pipeline Pipeline::Safe(std::vector<std::string>* notes) const {
  Pipeline safe;
  for (const std::string& step : steps) safe.steps.push_back(SafeStep(step, notes));
  return safe;
}

std::string SafeStep(std::string_view step, std::vector<std::string>* notes) {
  RequireHarmless(step);
  return plan::SafePasses(step, notes);
}

std::vector<std::string> WithGuardOptions(std::vector<std::string> options) {
  const auto forces_width = [](const std::string& option) {
    return option.starts_with("-force-vector-width");
  };
  if (std::ranges::any_of(options, forces_width)) options.emplace_back(kKeepOrder);
  // Another scheduler would swap stores of two types to one place, which C keeps in order.
  const auto picks_scheduler = [](const std::string& option) {
    return option.starts_with("-misched=") || option.starts_with("-pre-RA-sched=");
  };
  if (std::ranges::any_of(options, picks_scheduler))
    base::Append(options, {"-combiner-use-tbaa=false", "-use-tbaa-in-sched-mi=false"});
  return SettleOptions(options);
}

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
  return parts.empty() ? "no-op-module" : base::Join(parts, ",");
}

std::vector<std::string> SplitSteps(std::string_view text) {
  std::vector<std::string> steps;
  std::istringstream words{std::string(text)};
  ptrdiff_t parentheses = 0;  // Those that the last step has left open, as are the angles.
  ptrdiff_t angles = 0;
  for (std::string word; words >> word;) {
    if (steps.empty() || !(steps.back().ends_with(',') || parentheses > 0 || angles > 0 ||
                           word.find_first_of(",(<") == 0)) {
      steps.emplace_back();
      parentheses = angles = 0;
    }
    steps.back() += word;
    parentheses += std::ranges::count(word, '(') - std::ranges::count(word, ')');
    angles += std::ranges::count(word, '<') - std::ranges::count(word, '>');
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

}  // namespace passgym::plan
