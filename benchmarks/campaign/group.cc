#include "benchmarks/campaign/group.h"

#include <algorithm>
#include <array>
#include <format>

#include "base/text.h"
#include "plan/lowering.h"

namespace passgym::campaign {
namespace {

using plan::Form;

constexpr std::array<std::string_view, kOnRawIr> kPlaceNames = {
    " at the start", " before the inliner", " after the inliner", " at the end", " in a stage"};
constexpr std::array<std::string_view, kPlaces - kOnRawIr> kEpisodeStarts = {
    "",
    "sroa",
    "sroa inline",
    "mem2reg instcombine-once simplifycfg loop-rotate",
    "baseline-early baseline-inline",
    "sroa early-cse-memssa licm globalopt simplifycfg",
    "sroa reg2mem"};

// Whether it only runs some passes, and so can stand in any slot between stages.
bool IsStep(const plan::Alternative& alternative) {
  using enum plan::Effect::Kind;
  if (alternative.effects.size() != 1) return false;
  const plan::Effect::Kind kind = alternative.effects.front().kind;
  return kind == kStep || kind == kFunctionPasses || kind == kSetAttribute;
}

// Empty for the usual one.
std::string SlotOf(const ForcedChoice& choice, const std::vector<std::string>& opening,
                   const plan::Definitions& definitions) {
  const bool omits = choice.decision->form == Form::kOmission;
  if (omits ? choice.spot == 0 : !IsStep(*choice.alternative)) return "";
  if (!omits && choice.place != kInsideStage)
    return choice.place < kInsideStage ? plan::kStageSlots[choice.place] : plan::kEndSlot;
  std::vector<plan::Run> runs = plan::RunsOfOpening(opening, definitions);
  std::erase_if(runs, [&](const plan::Run& run) {
    return omits ? run.pass != choice.alternative->effects.front().slot : run.is_loop_pass;
  });
  if (runs.empty()) return "";
  const plan::Run& run = runs[choice.spot % runs.size()];
  return omits ? std::to_string(run.number) : run.Slot();
}

}  // namespace

Group Group::StartFor(Place place) {
  if (place < kOnRawIr) return {};
  Group group{.is_episode = true};
  for (const std::string& name : base::ShellWords(kEpisodeStarts.at(place - kOnRawIr)))
    group.choices.push_back({plan::DecisionOf(name), plan::FindAlternative(name), place});
  return group;
}

Group Group::With(ForcedChoice choice) const {
  Group larger = *this;
  const auto place =
      choice.place >= kBeforeCleanup ? larger.choices.begin() + 1 : larger.choices.end();
  larger.choices.insert(place, std::move(choice));
  return larger;
}

Group Group::Without(size_t index) const {
  Group smaller = *this;
  smaller.choices.erase(smaller.choices.begin() + static_cast<ptrdiff_t>(index));
  return smaller;
}

bool Group::Excludes(const ForcedChoice& choice) const {
  const Form form = choice.decision->form;
  if (form == Form::kModulePass || form == Form::kFunctionPass) return false;
  return std::ranges::any_of(choices, [&](const ForcedChoice& other) {
    return other.decision == choice.decision && other.site == choice.site;
  });
}

plan::Plan Group::ToPlan(const plan::Definitions& definitions) const {
  plan::Plan plan;
  if (!is_episode) plan.opening = plan::InStages(plan::Plan::Baseline().opening);
  std::vector<ForcedChoice> rest;
  for (const ForcedChoice& choice : choices) {
    if (choice.decision->form == Form::kOpening) {
      plan.opening = base::Split(choice.alternative->name, ' ');
    } else if (is_episode && choice.site == plan::Site() && IsStep(*choice.alternative)) {
      plan.opening.push_back(choice.alternative->name);
    } else {
      rest.push_back(choice);
    }
  }
  for (const ForcedChoice& choice : rest)
    plan.Add(choice.site, {choice.alternative->name, SlotOf(choice, plan.opening, definitions)});
  plan.Validate();
  return plan;
}

std::string Group::Describe() const {
  if (choices.empty()) return is_episode ? "no passes" : "the baseline's stages";
  std::vector<std::string> parts;
  for (const ForcedChoice& choice : choices) {
    std::string& part = parts.emplace_back(choice.alternative->name);
    if (choice.decision->form == Form::kOpening) part = std::format("opening '{}'", part);
    if (choice.site != plan::Site()) part += " on " + choice.site.Name();
    if (IsStep(*choice.alternative) && !is_episode) part += kPlaceNames.at(choice.place);
  }
  return (is_episode ? "only " : "the baseline with ") + base::Join(parts, ", ");
}

bool Serves(const plan::Decision& decision, plan::Goal goal) {
  return decision.Serves(goal) || (goal == plan::Goal::kSpeed && !decision.IsOption());
}

bool Fits(const plan::Decision& decision, Place place) {
  if (IsStep(decision.alternatives.front()))
    return place != kInsideStage || decision.Fits(plan::Site::Kind::kFunction);
  if (decision.form == Form::kBackEndOption) return place == kAtStart || place >= kOnRawIr;
  return place == kAtStart || (place == kAfterStages && decision.form != Form::kOpening);
}

// No slot lies between an episode's first step and its second.
bool MayNarrow(const ForcedChoice& choice) {
  return choice.place < kBeforeCleanup || !choice.decision->Fits(plan::Site::Kind::kModule);
}

}  // namespace passgym::campaign
