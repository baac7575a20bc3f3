#include "benchmarks/campaign/recipe.h"

#include <algorithm>
#include <array>
#include <format>

#include "base/text.h"
#include "env/curated_passes.h"
#include "env/knobs.h"
#include "search/per_function/blueprint.h"
#include "search/per_function/size_options.h"

namespace passgym::campaign {
namespace {

using plan::Form;

constexpr std::array<std::string_view, kPlaces> kPlaceNames = {
    " at the start", " before the inliner", " after the inliner", " at the end", " in a stage"};
constexpr std::array<std::string_view, kPlaces - kOnRawIr> kEpisodeStarts = {
    "",
    "sroa",
    "sroa inline",
    "mem2reg instcombine-once simplifycfg loop-rotate",
    "baseline-early baseline-inline",
    "sroa early-cse-memssa licm globalopt simplifycfg",
    "sroa reg2mem"};
constexpr std::string_view kFunctionList = "function(";

bool IsOption(Form form) { return form == Form::kPassOption || form == Form::kBackEndOption; }
bool IsStep(Form form) { return form == Form::kAction || form == Form::kAttribute; }

bool IsKnob(std::string_view choice) {
  return std::ranges::any_of(Knobs(), [&](const Knob& knob) {
    return std::ranges::count(knob.settings, choice, &Knob::Setting::name) > 0;
  });
}

// Without the "function(...)" around them.
std::string FunctionPasses(const Choice& choice, const ActionSpeller& passes_of) {
  if (choice.decision->form == Form::kAttribute) {
    return std::format("passgym-attribute<{}>", choice.text);
  }
  const std::string step = passes_of(choice.text);
  return step.substr(kFunctionList.size(), step.size() - kFunctionList.size() - 1);
}

std::string StepOf(const Choice& choice, const ActionSpeller& passes_of) {
  if (!IsForOneFunction(*choice.decision)) return passes_of(choice.text);
  const std::string passes = FunctionPasses(choice, passes_of);
  if (choice.function.empty()) return std::format("function({})", passes);
  return std::format("function(passgym-only<{}>({}))", choice.function, passes);
}

Pipeline StepsOf(const Recipe& recipe, const ActionSpeller& passes_of) {
  std::vector<std::string> stages = {"baseline-early", "baseline-inline", "baseline-late"};
  for (const Choice& choice : recipe.choices) {
    if (choice.decision->form == Form::kOpening) stages = Split(choice.text, ' ');
  }
  Pipeline pipeline;
  const auto add_steps = [&](Place place) {
    for (const Choice& choice : recipe.choices) {
      if ((recipe.is_episode || choice.place == place) && IsStep(choice.decision->form)) {
        pipeline.steps.push_back(StepOf(choice, passes_of));
      }
    }
  };
  for (size_t i = 0; i < stages.size() && !recipe.is_episode; ++i) {
    if (i < 2) add_steps(i == 0 ? kAtStart : kBeforeInliner);
    if (i + 1 == stages.size()) add_steps(kAfterInliner);
    pipeline.steps.push_back(passes_of(stages[i]));
  }
  add_steps(kAtEnd);
  std::erase(pipeline.steps, "");
  return pipeline;
}

// The edits of the baseline's own passes that make the choice.
std::vector<Edit> EditsFor(const Choice& choice, const Blueprint& blueprint,
                           const ActionSpeller& passes_of) {
  const bool omits = choice.decision->form == Form::kOmission;
  if (!omits && choice.place != kInsideStage) return {};
  const Functions functions = choice.function.empty() ? Functions() : Functions{choice.function};
  const std::string passes = omits ? "" : FunctionPasses(choice, passes_of);
  std::vector<Edit> edits;
  for (const Blueprint::Piece& piece : blueprint.pieces()) {
    if (omits && piece.Name() == choice.text && piece.level >= Blueprint::Level::kFunction) {
      edits.push_back({Edit::Kind::kOmit, piece.id, functions});
    } else if (!omits && piece.level == Blueprint::Level::kFunction) {
      edits.push_back({Edit::Kind::kInsertBefore, piece.id, functions, passes});
    }
  }
  if (edits.empty() || (omits && choice.spot == 0)) return edits;
  return {edits[choice.spot % edits.size()]};
}

}  // namespace

Recipe Recipe::StartFor(Place place) {
  if (place < kOnRawIr) return {};
  Recipe recipe{.is_episode = true};
  const auto decisions = plan::Decisions();
  for (const std::string& name : ShellWords(kEpisodeStarts.at(place - kOnRawIr))) {
    const plan::Decision& decision = FindByName(decisions, name, "decision");
    recipe.choices.push_back({&decision, decision.choices.front(), place});
  }
  return recipe;
}

Recipe Recipe::With(Choice choice) const {
  Recipe larger = *this;
  const auto place =
      choice.place >= kBeforeCleanup ? larger.choices.begin() + 1 : larger.choices.end();
  larger.choices.insert(place, std::move(choice));
  return larger;
}

Recipe Recipe::Without(size_t index) const {
  Recipe smaller = *this;
  smaller.choices.erase(smaller.choices.begin() + static_cast<ptrdiff_t>(index));
  return smaller;
}

bool Recipe::Has(const plan::Decision& decision) const {
  return std::ranges::count(choices, &decision, &Choice::decision) > 0;
}

std::string Recipe::Describe() const {
  if (choices.empty()) return is_episode ? "no passes" : "the baseline's stages";
  std::vector<std::string> parts;
  for (const Choice& choice : choices) {
    const Form form = choice.decision->form;
    std::string& part =
        parts.emplace_back(form == Form::kOmission ? choice.decision->name : choice.text);
    if (form == Form::kOpening || form == Form::kInlining) {
      part = std::format("{} '{}'", choice.decision->name, choice.text);
    }
    if (!choice.function.empty()) part += " on " + choice.function;
    if (IsStep(form)) part += kPlaceNames.at(choice.place);
  }
  return (is_episode ? "only " : "the baseline with ") + Join(parts, ", ");
}

bool Serves(const plan::Decision& decision, Goal goal) {
  const bool is_knob = std::ranges::any_of(decision.choices, IsKnob);
  const bool is_size_option =
      IsOption(decision.form) &&
      SizeOptionGroupOf(Split(decision.choices.front(), ' ').front()) < SizeOptions().size();
  return goal == Goal::kSize ? is_size_option || !is_knob : is_knob || !is_size_option;
}

bool Fits(const plan::Decision& decision, Place place) {
  if (IsStep(decision.form)) return place != kInsideStage || IsForOneFunction(decision);
  if (decision.form == Form::kBackEndOption) return place == kAtStart || place >= kOnRawIr;
  return place == kAtStart || (place == kAfterStages && decision.form != Form::kOpening);
}

bool IsForOneFunction(const plan::Decision& decision) {
  if (decision.form != Form::kAction) return decision.form == Form::kAttribute;
  return std::ranges::any_of(CuratedPasses(), [&](const CuratedPass& pass) {
    return pass.name == decision.choices.front() &&
           std::string_view(pass.passes).starts_with(kFunctionList);
  });
}

Pipeline Spell(const Recipe& recipe, const ActionSpeller& passes_of) {
  Blueprint blueprint(StepsOf(recipe, passes_of));
  Change change;
  std::vector<std::string> options;
  for (const Choice& choice : recipe.choices) {
    std::ranges::move(EditsFor(choice, blueprint, passes_of), std::back_inserter(change.edits));
    if (choice.decision->form == Form::kInlining) {
      change.inlining[choice.function] =
          choice.text == "always" ? Inlining::kAlways : Inlining::kNever;
    } else if (IsOption(choice.decision->form)) {
      for (const std::string& option : Split(choice.text, ' '))
        options.push_back(OptionPass(option));
    }
  }
  blueprint.Apply(change);
  Pipeline pipeline = blueprint.Spell();
  if (!options.empty()) pipeline.steps.push_back(Join(options, ","));
  return pipeline;
}

}  // namespace passgym::campaign
