#include "env/actions.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <format>

#include "env/baseline_stages.h"
#include "env/curated_passes.h"
#include "service/api/pipeline.h"
#include "service/support/text.h"

namespace passgym {
namespace {

constexpr size_t kMaxFileBytes = 1 << 20;

struct ActionSet {
  std::string_view name;
  bool has_baseline;
};

constexpr std::array<ActionSet, 2> kSets = {{{"default", true}, {"passes", false}}};

const ActionSet* FindSet(std::string_view name) {
  const auto* set = std::ranges::find(kSets, Lowercase(Trim(name)), &ActionSet::name);
  return set != kSets.end() ? set : nullptr;
}

const BaselineStage* FindStage(std::string_view name) {
  const auto stage = std::ranges::find(BaselineStages(), name, &BaselineStage::name);
  return stage != BaselineStages().end() ? &*stage : nullptr;
}

std::vector<Action> ActionsOf(const ActionSet& set) {
  std::vector<Action> actions;
  for (const CuratedPass& pass : CuratedPasses()) actions.push_back({pass.name, pass.passes});
  if (!set.has_baseline) return actions;
  for (const BaselineStage& stage : BaselineStages()) {
    actions.push_back({std::string(stage.name), std::string(stage.name)});
  }
  return actions;
}

// The passes of the built-in action that has this name and is not one of LLVM's own, or empty.
std::string OurPasses(std::string_view given) {
  std::string name = Lowercase(Trim(given));
  if (FindStage(name) != nullptr) return name;
  const auto pass = std::ranges::find(CuratedPasses(), name, &CuratedPass::name);
  if (pass == CuratedPasses().end()) return "";
  return std::string_view(pass->passes).find(name) == std::string_view::npos ? pass->passes : "";
}

// A list of LLVM's own passes stays whole, so that it runs exactly as in `opt`.
std::string Resolve(const std::string& passes, Service& service) {
  std::vector<std::string> elements = SplitPasses(passes);
  if (std::ranges::all_of(elements, &std::string::empty, OurPasses)) {
    return service.CheckPasses(passes);
  }
  for (std::string& element : elements) {
    const std::string ours = OurPasses(element);
    element = ours.empty() ? service.CheckPasses(element) : ours;
  }
  return Join(elements, ",");
}

std::vector<Action> Expand(const ActionEntry& entry, Service& service) {
  if (const ActionSet* set = entry.passes.size() == 1 ? FindSet(entry.passes[0]) : nullptr) {
    if (!entry.name.empty()) throw InputError(entry.passes[0] + " is a set, not one action");
    return ActionsOf(*set);
  }
  std::vector<std::string> resolved;
  for (const std::string& text : entry.passes) {
    for (const std::string& passes : SplitSteps(text)) resolved.push_back(Resolve(passes, service));
  }
  if (resolved.empty()) throw InputError("an action has no passes");
  return {{entry.name.empty() ? Join(entry.passes, ",") : entry.name, Join(resolved, ",")}};
}

}  // namespace

std::vector<ActionEntry> ReadActions(const std::string& set_or_file) {
  if (FindSet(set_or_file) != nullptr) return {{.passes = {set_or_file}}};
  if (!std::filesystem::exists(set_or_file)) {
    throw InputError(
        std::format("{}: not a file or an action set ({})", set_or_file, Join(Names(kSets), ", ")));
  }
  const std::string text = ReadFile(set_or_file, kMaxFileBytes);
  if (text.find('\0') != std::string::npos) throw InputError(set_or_file + ": not UTF-8 text");

  std::vector<ActionEntry> entries;
  int number = 0;
  for (const std::string& line : Split(WithoutByteOrderMark(text), '\n')) {
    ActionEntry entry{.origin = std::format("{}:{}: ", set_or_file, ++number)};
    std::string_view passes = Trim(std::string_view(line).substr(0, line.find('#')));
    if (passes.empty()) continue;
    // An equals sign after a '<' belongs to a parameter.
    if (const size_t sign = passes.find('='); sign < passes.find('<')) {
      entry.name = Trim(passes.substr(0, sign));
      passes = Trim(passes.substr(sign + 1));
    }
    entry.passes.emplace_back(passes);
    entries.push_back(std::move(entry));
  }
  if (entries.empty()) throw InputError(set_or_file + ": there are no actions in it");
  return entries;
}

std::vector<Action> MakeActions(const std::vector<ActionEntry>& entries, Service& service) {
  if (entries.empty()) throw InputError("the list of actions is empty");
  std::vector<Action> actions;
  for (const ActionEntry& entry : entries) {
    try {
      std::ranges::move(Expand(entry, service), std::back_inserter(actions));
    } catch (const InputError& error) {
      throw InputError(entry.origin + error.what());
    }
  }
  return actions;
}

std::vector<std::string> StepsFor(std::span<const Action> actions, const Unit& unit) {
  std::vector<std::string> steps;
  steps.reserve(actions.size());
  for (const Action& action : actions) {
    std::vector<std::string> elements = SplitPasses(action.passes);
    for (std::string& element : elements) {
      if (const BaselineStage* stage = FindStage(element)) element = stage->cut(unit.baseline);
    }
    steps.push_back(Join(elements, ","));
  }
  return steps;
}

}  // namespace passgym
