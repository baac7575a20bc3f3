#include "driver/project/mix.h"

#include <array>

#include "base/text.h"
#include "plan/safe_passes.h"
#include "search/per_function/size_options.h"

namespace passgym {
namespace {

using Words = std::vector<std::string>;

constexpr double kFirstOfAll = 100;  // For what the user asked to have tried.
constexpr std::array<const char*, 3> kStages = {"baseline-early", "baseline-inline",
                                                "baseline-late"};

}  // namespace

bool DependsOnProgram(std::string_view word) {
  return word == kProfileAction || word == kSpecializeAction || word == kFastMathAction;
}

Pantry::Pantry(const ProjectOptions& options)
    : policy_(options.tune.policy ? std::get_if<Ranking>(&options.tune.policy->body) : nullptr) {
  for (const std::string& flags : options.flags_to_try)
    AddGroup({{.word = flags, .promise = kFirstOfAll, .is_flag = true}});
  if (!options.tune.job.liberties.fast_math.empty())
    AddGroup({{.word = std::string(kFastMathAction), .promise = kFirstOfAll}});
  if (options.objective().goal == Goal::kSize) {
    AddForSize();
    return;
  }
  for (const Knob& knob : Knobs()) {
    std::vector<Ingredient> group;
    group.reserve(knob.settings.size());
    for (const Knob::Setting& setting : knob.settings) {
      if (!plan::AreLeftOut(setting.passes))
        group.push_back({.word = setting.name, .stage = knob.stage, .promise = setting.promise});
    }
    AddGroup(std::move(group));
  }
}

void Pantry::AddGroup(std::vector<Ingredient> group) {
  for (Ingredient& ingredient : group) {
    ingredient.group = groups_;
    ingredients_.push_back(std::move(ingredient));
  }
  ++groups_;
}

void Pantry::AddForSize() {
  for (const OptionGroup& options : SizeOptions()) {
    if (options.TiesFunctions()) continue;  // They are safe only for functions that were looked at.
    std::vector<Ingredient> group;
    group.reserve(options.settings.size());
    for (const auto& [words, promise] : options.settings)
      group.push_back({.word = std::string(words), .promise = promise});
    AddGroup(std::move(group));
  }
  if (policy_ == nullptr) return;
  std::map<std::pair<Stage, std::string>, double> counts;
  for (const Recipe& recipe : policy_->modules.recipes) {
    auto stage = Stage::kStart;
    for (const Action& step : recipe.steps) {
      const auto* passed = std::ranges::find(kStages, step.name);
      if (passed != kStages.end() || step.name == kBaselineAction) {
        stage = passed != kStages.end() ? Stage(1 + (passed - kStages.begin())) : Stage::kEnd;
      } else {
        ++counts[{stage, step.name}];
      }
    }
  }
  for (const Recipe& recipe : policy_->functions.recipes) {
    for (const Tweak& tweak : recipe.tweaks) {
      if (tweak.kind == Tweak::Kind::kAppend)
        ++counts[{Stage::kEnd, "function(" + tweak.passes + ")"}];
    }
  }
  for (const auto& [what, count] : counts)
    AddGroup({{.word = what.second, .stage = what.first, .promise = count}});
}

void Pantry::Remove(const std::function<bool(const Ingredient&)>& is_unfit) {
  std::erase_if(ingredients_, is_unfit);
}

Mix Pantry::Read(std::span<const std::string> names) const {
  Mix mix;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(ingredients_, name, &Ingredient::word);
    if (found != ingredients_.end()) mix[found->group] = found - ingredients_.begin();
  }
  return mix;
}

std::vector<Mix> Pantry::Recipes() const {
  std::vector<Mix> mixes;
  if (policy_ == nullptr) return mixes;
  for (const Recipe& recipe : policy_->modules.recipes) {
    Words names = Names(recipe.steps);
    Append(names, recipe.options);
    mixes.push_back(Read(names));
  }
  return mixes;
}

Choice Pantry::Spell(const Mix& mix,
                     const std::function<std::string(const std::string&)>& expand) const {
  Choice choice;
  std::array<Words, kStages.size() + 1> parts;
  for (const auto& [group, place] : mix) {
    const Ingredient& ingredient = ingredients_[place];
    if (ingredient.is_flag) {
      Append(choice.flags, ShellWords(ingredient.word));
      continue;
    }
    std::string word =
        DependsOnProgram(ingredient.word) ? expand(ingredient.word) : ingredient.word;
    if (!word.empty()) parts.at(static_cast<size_t>(ingredient.stage)).push_back(std::move(word));
  }
  if (std::ranges::all_of(parts, &Words::empty)) return choice;
  const bool is_whole = parts[1].empty() && parts[2].empty();
  if (is_whole) parts[2].emplace_back(kBaselineAction);
  Words words = parts[0];
  for (size_t i = 1; i < parts.size(); ++i) {
    if (!is_whole) words.emplace_back(kStages.at(i - 1));
    Append(words, parts.at(i));
  }
  choice.passes = Join(words, " ");
  return choice;
}

}  // namespace passgym
