#include "plan/suits.h"

#include <algorithm>

namespace passgym::plan {
namespace {

bool IsContrary(const std::string& flag, const Decision& decision) {
  return !decision.contrary_flag.empty() && flag.starts_with(decision.contrary_flag);
}

}  // namespace

const Decision* RowOf(const Choice& choice) {
  return choice.decision() != nullptr ? choice.decision() : DecisionForOption(choice.name);
}

bool Suits(const Choice& choice, const Compilation& compilation) {
  const Decision* decision = RowOf(choice);
  if (decision == nullptr) return true;
  const Targets target = TargetOf(compilation.triple);
  // wasm-ld generates code with no plugin, which a skip needs.
  if (compilation.is_linked && target == Targets::kWasm && choice.name.starts_with("skip-"))
    return false;
  const auto is_contrary = [&](const std::string& flag) { return IsContrary(flag, *decision); };
  const auto is_its_own = [&](const std::string& option) {
    return DecisionForOption(option.starts_with("--") ? option.substr(1) : option) == decision;
  };
  return decision->ActsOn(target) && (!decision->needs_link || compilation.is_linked) &&
         std::ranges::none_of(compilation.flags, is_contrary) &&
         std::ranges::none_of(compilation.options, is_its_own);
}

std::vector<std::string> ContraryFlags(const std::vector<std::string>& flags) {
  std::vector<std::string> contrary;
  for (const Decision& decision : Decisions()) {
    if (std::ranges::any_of(flags,
                            [&](const std::string& flag) { return IsContrary(flag, decision); }))
      contrary.emplace_back(decision.contrary_flag);
  }
  return contrary;
}

}  // namespace passgym::plan
