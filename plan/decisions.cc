#include "plan/decisions.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"
#include "plan/pipeline.h"

namespace passgym::plan {
namespace {

constexpr std::string_view kFunctionList = "function(";

struct Index {
  std::map<std::string, std::pair<const Decision*, const Alternative*>> by_name;  // In lower case.
  std::map<std::string_view, const Decision*> by_option;
  std::map<std::string, std::string> by_passes;
};

std::string_view WithoutValue(std::string_view option) {
  return option.substr(0, option.find('='));
}

Index MakeIndex() {
  Index index;
  for (const Decision& decision : Decisions()) {
    if (decision.form == Form::kOpening) continue;
    for (const Alternative& alternative : decision.alternatives) {
      index.by_name[base::Lowercase(alternative.name)] = {&decision, &alternative};
      if (const auto passes = alternative.AsStep())
        index.by_passes.try_emplace(*passes, alternative.name);
      for (const Effect& effect : alternative.effects) {
        if (effect.kind == Effect::Kind::kOption)
          index.by_option[WithoutValue(effect.text)] = &decision;
      }
    }
  }
  return index;
}

const Index& TheIndex() {
  static const auto& index = *new Index(MakeIndex());  // Threads may outlive static objects.
  return index;
}

template <typename Map>
Map::mapped_type ValueOr(const Map& map, const typename Map::key_type& key,
                         const typename Map::mapped_type& other = {}) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : other;
}

}  // namespace

Effect Effect::Running(const std::string& passes, std::string slot) {
  if (!passes.starts_with(kFunctionList) || !passes.ends_with(')') ||
      SplitPasses(passes).size() > 1)
    return {Kind::kStep, passes, std::move(slot)};
  return {Kind::kFunctionPasses,
          passes.substr(kFunctionList.size(), passes.size() - kFunctionList.size() - 1),
          std::move(slot)};
}

std::optional<std::string> Alternative::AsStep() const {
  std::vector<std::string> passes;
  for (const Effect& effect : effects) {
    switch (effect.kind) {
      case Effect::Kind::kStep:
        passes.push_back(effect.text);
        break;
      case Effect::Kind::kFunctionPasses:
      case Effect::Kind::kSetAttribute:
        passes.push_back(std::string(kFunctionList) + effect.text + ")");
        break;
      case Effect::Kind::kOption:
        passes.push_back(OptionPass(effect.text));
        break;
      default:
        return std::nullopt;
    }
  }
  return base::Join(passes, ",");
}

Targets TargetOf(std::string_view triple) {
  const std::string_view architecture = triple.substr(0, triple.find('-'));
  const auto is = [&](std::string_view start) { return architecture.starts_with(start); };
  if (is("x86_64")) return Targets::kX86With64Bits;
  if (is("i") && architecture.ends_with("86")) return Targets::kX86With32Bits;
  if (is("aarch64") || is("arm64")) return Targets::kAArch64;
  if ((is("arm") || is("thumb")) && !architecture.ends_with("v8.1m.main")) return Targets::kArm;
  if (is("wasm")) return Targets::kWasm;
  return is("riscv") ? Targets::kRiscV : Targets::kOthers;
}

bool Decision::Fits(Site::Kind site) const {
  using enum Site::Kind;
  switch (form) {
    case Form::kInlining:
      return site == kFunction || site == kCall;
    case Form::kAdvice:
      return site == kCall;
    case Form::kLoopShape:
      return site == kLoop;
    case Form::kFunctionPass:
    case Form::kOmission:
    case Form::kLevel:
    case Form::kAttribute:
      return site == kModule || site == kFunction;
    case Form::kTransformation:
      return site == kModule || (site == kFunction &&
                                 alternatives.front().effects.front().kind != Effect::Kind::kStep);
    default:
      return site == kModule;
  }
}

const Alternative* FindAlternative(std::string_view name) {
  return ValueOr(TheIndex().by_name, base::Lowercase(name)).second;
}

const Decision* DecisionOf(std::string_view name) {
  return ValueOr(TheIndex().by_name, base::Lowercase(name)).first;
}

const Decision* DecisionForOption(std::string_view option) {
  return ValueOr(TheIndex().by_option, WithoutValue(option));
}

std::string NameForPasses(const std::string& passes) {
  return ValueOr(TheIndex().by_passes, passes, passes);
}

std::string NameForAction(const Action& action) {
  const Alternative* named = FindAlternative(action.name);
  return named != nullptr && named->AsStep() == action.passes ? named->name
                                                              : NameForPasses(action.passes);
}

}  // namespace passgym::plan
