#include "env/actions.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <format>

#include "env/baseline_stages.h"
#include "env/curated_passes.h"
#include "service/support/text.h"

namespace passgym {
namespace {

constexpr size_t kMaxFileBytes = 1 << 20;

struct ActionSet {
  std::string_view name;
  bool has_baseline;
};

constexpr std::array<ActionSet, 2> kSets = {{{"default", true}, {"passes", false}}};

// The built-in actions that `name` stands for, if any.
std::vector<Action> BuiltIn(const std::string& name) {
  const std::string wanted = Lowercase(Trim(name));
  const auto* set = std::ranges::find(kSets, wanted, &ActionSet::name);
  std::vector<Action> actions;
  if (set != kSets.end()) {
    for (const CuratedPass& pass : CuratedPasses()) actions.push_back({pass.name, pass.passes});
  }
  for (const BaselineStage& stage : BaselineStages()) {
    if (set != kSets.end() ? set->has_baseline : stage.name == wanted) {
      actions.push_back({.name = std::string(stage.name)});
    }
  }
  return actions;
}

std::vector<Action> Expand(const ActionEntry& entry, Service& service) {
  if (entry.passes.empty()) throw InputError("an action is an empty list");
  if (entry.passes.size() == 1) {
    if (std::vector<Action> actions = BuiltIn(entry.passes[0]); !actions.empty()) {
      if (!entry.name.empty()) throw InputError(entry.passes[0] + " cannot be given another name");
      return actions;
    }
  }
  std::vector<std::string> nested;
  nested.reserve(entry.passes.size());
  for (const std::string& passes : entry.passes) nested.push_back(service.CheckPasses(passes));
  return {{entry.name.empty() ? Join(entry.passes, ",") : entry.name, Join(nested, ",")}};
}

}  // namespace

std::vector<ActionEntry> ReadActions(const std::string& set_or_file) {
  if (!BuiltIn(set_or_file).empty()) return {{.passes = {set_or_file}}};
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
    steps.push_back(action.passes.empty()
                        ? FindByName(BaselineStages(), action.name, "stage").cut(unit.baseline)
                        : action.passes);
  }
  return steps;
}

}  // namespace passgym
