#include "training/rank/mutations.h"

#include <algorithm>

#include "base/text.h"
#include "search/per_function/size_options.h"
#include "search/policy/cook.h"
#include "search/strategies/knob_board.h"

namespace passgym {
namespace {

using Piece = Blueprint::Piece;

constexpr double kOpeningChance = 0.1;
constexpr double kStepsChance = 0.25;
constexpr int kMostChanges = 3;
constexpr int kMostNewTweaks = 5;
constexpr double kInheritanceChance = 0.8;
// The search tries these without fail, so their own promise says nothing.
constexpr double kTyingPromise = 6;

void DropGroup(size_t group, Recipe& recipe) {
  std::erase_if(recipe.options,
                [&](const std::string& option) { return SizeOptionGroupOf(option) == group; });
}

void Toggle(size_t group, const OptionGroup::Setting& setting, Recipe& recipe) {
  const std::vector<std::string> options = Split(setting.options, ' ');
  const bool is_set = std::ranges::count(recipe.options, options.back()) > 0;
  DropGroup(group, recipe);
  if (!is_set) Append(recipe.options, options);
  std::ranges::sort(recipe.options);
}

void ToggleAny(Recipe& recipe, Rng& rng) {
  std::vector<std::pair<size_t, const OptionGroup::Setting*>> settings;
  std::vector<double> promises;
  for (size_t group = 0; group < SizeOptions().size(); ++group) {
    for (const OptionGroup::Setting& setting : SizeOptions()[group].settings) {
      settings.emplace_back(group, &setting);
      promises.push_back(SizeOptions()[group].TiesFunctions() ? kTyingPromise : setting.promise);
    }
  }
  const auto [group, setting] = settings[rng.Weighted(promises)];
  Toggle(group, *setting, recipe);
}

std::optional<Tweak> TweakFor(const Idea& idea, const Blueprint& base, Rng& rng) {
  if (idea.IsLast()) return Tweak{Tweak::Kind::kAppend, idea.passes};
  if (idea.kind == Idea::Kind::kInsert) {
    std::vector<size_t> places;
    for (size_t place = 0; place < base.pieces().size(); ++place) {
      const Piece& piece = base.pieces()[place];
      if (piece.kind == Piece::Kind::kPass && piece.level == Blueprint::Level::kFunction)
        places.push_back(place);
    }
    if (places.empty()) return std::nullopt;
    const size_t place = rng.Pick(places);
    const std::string anchor(base.pieces()[place].Name());
    const std::vector<size_t> runs = RunsOf(anchor, base);
    return Tweak{Tweak::Kind::kInsert, idea.passes, anchor,
                 1 + static_cast<int>(std::ranges::find(runs, place) - runs.begin())};
  }
  const int runs = static_cast<int>(RunsOf(idea.passes, base).size());
  if (runs == 0) return std::nullopt;
  return Tweak{Tweak::Kind::kOmit, "", idea.passes,
               idea.kind == Idea::Kind::kOmitEvery || runs == 1 ? 0 : rng.Between(1, runs)};
}

void Add(const Tweak& tweak, Recipe& recipe) {
  if (std::ranges::count(recipe.tweaks, tweak) == 0) recipe.tweaks.push_back(tweak);
}

template <typename Part>
bool EraseAt(size_t& place, std::vector<Part>& parts) {
  if (place >= parts.size()) {
    place -= parts.size();
    return false;
  }
  parts.erase(parts.begin() + static_cast<ptrdiff_t>(place));
  return true;
}

}  // namespace

Recipe RecipeOf(const Candidate& candidate, const Evaluator& evaluator) {
  Recipe recipe;
  for (const int action : candidate) {
    if (evaluator.actions()[action].passes != kFastMathAction)
      recipe.steps.push_back(evaluator.actions()[action]);
  }
  return recipe;
}

Recipe UsualRecipe(const Evaluator& evaluator) {
  if (evaluator.objective().goal != Goal::kSize || !MayGoBeyondActions(evaluator))
    return RecipeOf(evaluator.baseline(), evaluator);
  Recipe recipe = RecipeOf(Openings(evaluator).front(), evaluator);
  for (size_t group = 0; group < SizeOptions().size(); ++group) {
    const auto& [use, settings] = SizeOptions()[group];
    if (use == OptionGroup::Use::kUsual) Toggle(group, settings.front(), recipe);
  }
  return recipe;
}

Recipe VariedModule(Recipe recipe, const Evaluator& evaluator, Rng& rng) {
  const bool changes_options = MayGoBeyondActions(evaluator) && !rng.Chance(kStepsChance);
  if (changes_options && rng.Chance(kOpeningChance)) {
    recipe.steps = RecipeOf(rng.Pick(Openings(evaluator)), evaluator).steps;
    return recipe;
  }
  const std::vector<Action> steps = RecipeOf(ModuleActions(evaluator), evaluator).steps;
  for (int count = rng.Between(1, kMostChanges); count > 0; --count) {
    if (changes_options) {
      ToggleAny(recipe, rng);
    } else {
      const int place = rng.Between(0, static_cast<int>(recipe.steps.size()));
      recipe.steps.insert(recipe.steps.begin() + place, rng.Pick(steps));
    }
  }
  return recipe;
}

Recipe VariedFunction(Recipe recipe, std::span<const Idea> ideas, const Blueprint& base, Rng& rng) {
  std::vector<double> promises;
  for (const Idea& idea : ideas) promises.push_back(idea.promise);
  for (int count = ideas.empty() ? 0 : rng.Between(1, kMostNewTweaks); count > 0; --count) {
    if (const std::optional<Tweak> tweak = TweakFor(ideas[rng.Weighted(promises)], base, rng))
      Add(*tweak, recipe);
  }
  return recipe;
}

Recipe Trimmed(Recipe recipe, Rng& rng) {
  const size_t spare = PartsOf(recipe) - (recipe.steps.size() == 1 ? 1 : 0);
  if (spare == 0) return recipe;
  size_t place = rng.Below(spare);
  if (!EraseAt(place, recipe.tweaks) && !EraseAt(place, recipe.options))
    EraseAt(place, recipe.steps);
  return recipe;
}

Recipe Crossed(Recipe first, const Recipe& second, Rng& rng) {
  const auto is_lost = [&](const auto& others) {
    return [&](const auto& part) {
      return std::ranges::count(others, part) == 0 && !rng.Chance(kInheritanceChance);
    };
  };
  std::erase_if(first.tweaks, is_lost(second.tweaks));
  std::erase_if(first.options, is_lost(second.options));
  for (const Tweak& tweak : second.tweaks) {
    if (rng.Chance(kInheritanceChance)) Add(tweak, first);
  }
  std::map<size_t, std::vector<std::string>> groups;
  for (const std::string& option : second.options)
    groups[SizeOptionGroupOf(option)].push_back(option);
  for (const auto& [group, options] : groups) {
    if (!rng.Chance(kInheritanceChance)) continue;
    DropGroup(group, first);
    Append(first.options, options);
  }
  std::ranges::sort(first.options);
  return first;
}

Recipe CrossedKnobs(const Recipe& first, const Recipe& second, std::vector<Action> actions,
                    Rng& rng) {
  actions.push_back({std::string(kBaselineAction), std::string(kBaselineAction)});
  const KnobBoard board(actions);
  const auto read = [&](const Recipe& recipe) {
    Candidate candidate;
    for (const Action& step : recipe.steps)
      candidate.push_back(static_cast<int>(std::ranges::find(actions, step) - actions.begin()));
    return board.Read(candidate);
  };
  Recipe child;
  for (const int action : board.Spell(KnobBoard::Cross(read(first), read(second), rng)))
    child.steps.push_back(actions.at(action));
  return child;
}

}  // namespace passgym
