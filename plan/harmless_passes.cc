#include "plan/harmless_passes.h"

#include <algorithm>
#include <array>
#include <format>

#include "base/text.h"
#include "plan/decisions.h"
#include "plan/safe_passes.h"

namespace passgym::plan {
namespace {

// Beside those of the table of decisions.
constexpr auto kOtherKnownOptions =
    std::to_array<std::string_view>({"combiner-use-tbaa",
                                     "force-attribute",
                                     "force-ordered-reductions",
                                     "force-vector-interleave",
                                     "hints-allow-reordering",
                                     "interleave-loops",
                                     "loop-interchange-profitabilities",
                                     "prefer-predicate-over-epilogue",
                                     "regalloc",
                                     "scalable-vectorization",
                                     "slp-vectorize-hor",
                                     "tail-predication",
                                     "unroll-allow-partial",
                                     "unroll-allow-peeling",
                                     "unroll-allow-remainder",
                                     "unroll-remainder",
                                     "use-tbaa-in-sched-mi",
                                     "vectorize-loops",
                                     "vectorize-slp",
                                     "x86-use-vzeroupper"});

// LLVM names its switches and tuning numbers with these words. A test holds that against its own
// list of options.
constexpr auto kSwitchWords = std::to_array<std::string_view>({"disable", "enable"});
constexpr auto kNumberWords = std::to_array<std::string_view>(
    {"align", "alignment", "bonus", "budget", "cost", "count", "depth", "factor", "limit", "max",
     "min", "penalty", "size", "threshold", "width"});
// These may write to a file of their own choice, or start a viewer.
constexpr auto kDiagnosticWords = std::to_array<std::string_view>(
    {"debugify", "dot", "dump", "file", "print", "printing", "stats", "view"});

constexpr auto kFileWritingPasses = std::to_array<std::string_view>({"dot-", "view-"});

bool IsHarmlessOption(std::string_view option) {
  option.remove_prefix(std::min(option.find_first_not_of('-'), option.size()));
  const size_t sign = option.find('=');
  const std::string_view name = option.substr(0, sign);
  const std::string value = sign == option.npos ? "" : base::Lowercase(option.substr(sign + 1));
  if (plan::DecisionForOption(std::format("-{}", name)) != nullptr ||
      std::ranges::count(kOtherKnownOptions, name) > 0)
    return true;
  const std::vector<std::string> words = base::Split(name, '-');
  const auto has_one_of = [&](const auto& list) {
    return std::ranges::find_first_of(words, list) != words.end();
  };
  if (has_one_of(kDiagnosticWords)) return false;
  const bool is_number = !value.empty() && value.find_first_not_of("-.0123456789") == value.npos;
  const bool is_switch =
      sign == option.npos || value == "true" || value == "false" || value == "0" || value == "1";
  return (is_switch && has_one_of(kSwitchWords)) || (is_number && has_one_of(kNumberWords));
}

}  // namespace

void RequireHarmlessOption(std::string_view option) {
  // Those that the contract forbids are left out, with a note.
  if (IsHarmlessOption(option) || !plan::WhyOptionIsLeftOut(option).empty()) return;
  throw base::InputError(std::format(
      "{} cannot stand in a pipeline, which takes only the LLVM options that are known to be "
      "harmless; give it as a flag for clang, after -mllvm",
      option));
}

void RequireHarmless(std::string_view passes) {
  while (!passes.empty()) {
    const std::string_view element = passes.substr(0, passes.find_first_of(",()"));
    passes.remove_prefix(std::min(element.size() + 1, passes.size()));
    const std::string_view name = element.substr(0, element.find('<'));
    if (std::ranges::any_of(kFileWritingPasses, [&](auto lead) { return name.starts_with(lead); }))
      throw base::InputError(std::format("{} cannot stand in a pipeline: it writes a file", name));
    // Pipeline::Options finds them anywhere, even among another pass's parameters.
    for (const std::string_view lead : {"passgym-option<", "passgym-apart<"}) {
      for (size_t at = 0; (at = element.find(lead, at)) != element.npos;) {
        at += lead.size();
        std::vector<std::string> lists =
            base::Split(element.substr(at, element.find('>', at) - at), '|');
        if (lead.ends_with("apart<")) lists.erase(lists.begin());  // The functions' names.
        for (const std::string& option : base::Split(base::Join(lists, ";"), ';')) {
          if (option.empty()) continue;
          RequireHarmlessOption("-" + option);
          // SafePasses leaves an option out only where it is a pass of its own.
          const std::string_view reason = WhyOptionIsLeftOut(option);
          if (!reason.empty() && name != "passgym-option")
            throw base::InputError(
                std::format("-{} cannot stand in a pipeline: {}", option, reason));
        }
      }
    }
  }
}

}  // namespace passgym::plan
