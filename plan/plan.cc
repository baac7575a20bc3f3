#include "plan/plan.h"

#include <algorithm>
#include <array>
#include <format>

#include "base/text.h"
#include "plan/baseline_stages.h"
#include "plan/pipeline.h"

namespace passgym::plan {
namespace {

constexpr std::string_view kNegation = "not:";

bool IsStageSlot(const std::string& slot) { return std::ranges::count(kStageSlots, slot) > 0; }

bool IsRunNumber(std::string_view text) {
  return !text.empty() && text.size() < 6 && text.front() != '0' &&
         text.find_first_not_of("0123456789") == text.npos;
}

// Passes have the first rank. The rows of the table follow, and an omission's runs by their number.
std::pair<ptrdiff_t, std::string> RankOf(const Choice& choice) {
  const Decision* decision = choice.decision();
  if (decision == nullptr || decision->form < Form::kOmission) return {};
  return {decision - Decisions().data(), choice.slot};
}

// Why it cannot be made there. Empty if it can.
std::string Misfit(const Site& site, const Choice& choice) {
  using enum Site::Kind;
  const std::vector<Effect> effects = choice.Effects();
  const Effect::Kind kind = effects.front().kind;
  const bool is_for_module = kind == Effect::Kind::kStep || kind == Effect::Kind::kOption;
  const Decision* decision = choice.decision();
  if (decision != nullptr ? !decision->Fits(site.kind())
                          : site.kind() != kModule && (site.kind() != kFunction || is_for_module)) {
    constexpr std::array kSites = {"the module", "a function", "a call", "a loop"};
    return std::format("it is no choice for {}", kSites.at(static_cast<size_t>(site.kind())));
  }
  if (!site.inner.empty() && kind != Effect::Kind::kAdvise)
    return "a call that came by inlining takes only inline=yes or inline=no";
  if (choice.is_negated && (site.kind() != kFunction || kind == Effect::Kind::kMark))
    return "not: only exempts a function from a choice of the module";
  if (choice.slot.empty()) return "";
  if (kind == Effect::Kind::kOmit)
    return IsRunNumber(choice.slot) ? "" : "after @ it takes the number of a run, from 1";
  if (effects.size() > 1 || kind == Effect::Kind::kMark || kind == Effect::Kind::kAdvise ||
      kind == Effect::Kind::kOption)
    return "it takes no slot";
  if (IsStageSlot(choice.slot)) return "";
  const size_t dot = choice.slot.find('.');
  if (kind != Effect::Kind::kStep &&
      (dot == choice.slot.npos || IsRunNumber(choice.slot.substr(dot + 1))))
    return "";
  return std::format("its slot must be {}{}",
                     base::Join({std::begin(kStageSlots), std::end(kStageSlots)}, ", "),
                     kind == Effect::Kind::kStep ? "" : ", PASS or PASS.N");
}

}  // namespace

Choice Choice::Parse(std::string_view text) {
  Choice choice;
  std::string_view rest = base::Trim(text);
  choice.is_negated = base::Lowercase(rest.substr(0, kNegation.size())) == kNegation;
  if (choice.is_negated) rest.remove_prefix(kNegation.size());
  // Passes may name a function by its hash, which has the same sign.
  if (const size_t sign = rest.find_last_of("@>)"); sign != rest.npos && rest[sign] == '@') {
    choice.slot = base::Lowercase(rest.substr(sign + 1));
    rest = rest.substr(0, sign);
  }
  if (rest.empty()) throw base::InputError(std::format("'{}' is not a choice", text));
  const Alternative* alternative = FindAlternative(rest);
  choice.name = alternative != nullptr ? alternative->name : rest;
  return choice;
}

std::string Choice::Text() const {
  return std::format("{}{}{}{}", is_negated ? kNegation : "", name, slot.empty() ? "" : "@", slot);
}

std::vector<Effect> Choice::Effects() const {
  std::vector<Effect> effects;
  if (const Alternative* alternative = FindAlternative(name)) {
    effects = alternative->effects;
  } else if (name.starts_with('-')) {
    effects = {{Effect::Kind::kOption, name}};
  } else if (name.starts_with(kOmissionLead)) {
    effects = {Effect::Omitting(name.substr(kOmissionLead.size()))};
  } else {
    effects = {Effect::Running(name, name == kFastMathAction ? kStartSlot : kEndSlot)};
  }
  Effect& first = effects.front();
  if (!slot.empty())
    first.slot = first.kind == Effect::Kind::kOmit ? first.slot + "." + slot : slot;
  return effects;
}

bool Choice::ActsLast() const {
  return std::ranges::all_of(Effects(),
                             [](const Effect& effect) { return effect.slot == kEndSlot; });
}

std::string Edit::Text() const {
  return std::format("{}{}{}{}", removes ? "drop " : "", choice.Text(),
                     site == Site() ? "" : " at ", site.Name());
}

Plan Plan::OfSteps(std::string_view text) { return {SplitSteps(text)}; }

const Choices& Plan::At(const Site& site) const {
  static const Choices& none = *new Choices();
  const auto found = choices.find(site);
  return found != choices.end() ? found->second : none;
}

bool Plan::Has(const Site& site, const Choice& choice) const {
  return std::ranges::count(At(site), choice) > 0;
}

void Plan::Add(const Site& site, const Choice& choice) {
  Append(site, choice);
  Choices& made = choices[site];
  const auto rank = RankOf(choice);
  const auto later =
      std::ranges::find_if(made, [&](const Choice& other) { return RankOf(other) > rank; });
  if (later != made.end()) std::rotate(later, made.end() - 1, made.end());
}

void Plan::Append(const Site& site, const Choice& choice) {
  Choices& made = choices[site];
  const Decision* decision = choice.decision();
  std::erase_if(made, [&](const Choice& other) {
    if (decision == nullptr || decision->form < Form::kOmission)
      return choice.is_negated && other == choice;
    return other == choice || (decision->IsExclusive() && other.decision() == decision);
  });
  made.push_back(choice);
}

void Plan::Remove(const Site& site, const Choice& choice) {
  if (!Has(site, choice)) return;
  Choices& made = choices[site];
  made.erase(std::ranges::find(made, choice));
  if (made.empty()) choices.erase(site);
}

void Plan::Apply(const Edit& edit) {
  if (edit.removes) return Remove(edit.site, edit.choice);
  Add(edit.site, edit.choice);
}

void Plan::AddFastMath() {
  const Choice fast_math{std::string(kFastMathAction)};
  if (Has({}, fast_math) || std::ranges::count(opening, kFastMathAction) > 0) return;
  Choices& made = choices[{}];
  made.insert(made.begin(), fast_math);
}

Edit Plan::Flipping(const Site& site, const Choice& choice) const {
  const bool is_inherited = site != Site() && !Has(site, choice) && Has({}, choice);
  const Choice flipped = is_inherited ? choice.Negated() : choice;
  return {site, flipped, Has(site, flipped)};
}

size_t Plan::Size() const {
  size_t size = opening.size();
  for (const auto& [site, made] : choices) size += made.size();
  return size;
}

Plan Plan::WithFunctionsApart() const {
  Plan apart = *this;
  for (const Choice& choice : module()) {
    const Decision* decision =
        choice.name.starts_with('-') ? DecisionForOption(choice.name) : choice.decision();
    if (decision != nullptr && decision->TiesFunctions()) apart.Remove({}, choice);
  }
  return apart;
}

Plan Plan::ForModuleAlone() const {
  Plan alone{opening};
  if (!module().empty()) alone.choices[{}] = module();
  return alone;
}

Plan Plan::WithStepsInSlots() const {
  Plan slotted = *this;
  slotted.opening.clear();
  const char* slot = kStartSlot;
  for (const std::string& step : opening) {
    if (const char* next = SlotAfter(step)) {
      slotted.opening.push_back(step);
      slot = next;
      continue;
    }
    Choice choice{step};
    const std::string usual = choice.Effects().front().slot;
    if (!usual.empty() && usual != slot) choice.slot = slot;
    slotted.Add({}, choice);
  }
  return slotted;
}

bool Plan::IsFromTable() const {
  const auto is_known = [](const std::string& name) {
    return name == kFastMathAction || FindAlternative(name) != nullptr;
  };
  return std::ranges::all_of(opening, is_known) &&
         std::ranges::all_of(choices, [&](const auto& entry) {
           return std::ranges::all_of(entry.second, is_known, &Choice::name);
         });
}

void Plan::Validate() const {
  for (const std::string& step : opening) {
    const Alternative* alternative = FindAlternative(step);
    if (step.empty() || (alternative != nullptr && !alternative->AsStep()))
      throw base::InputError(std::format("'{}' cannot be a step of the opening", step));
  }
  for (const auto& [site, made] : choices) {
    for (const Choice& choice : made) {
      if (const std::string why = Misfit(site, choice); !why.empty())
        throw base::InputError(std::format("{:.200}: {}", Edit{site, choice}.Text(), why));
    }
  }
}

std::vector<Edit> EditsBetween(const Plan& before, const Plan& after) {
  std::vector<Edit> edits;
  for (const bool removes : {true, false}) {
    for (const auto& [site, made] : (removes ? before : after).choices) {
      Choices others = (removes ? after : before).At(site);
      for (const Choice& choice : made) {
        if (const auto same = std::ranges::find(others, choice); same != others.end()) {
          others.erase(same);
        } else {
          edits.push_back({site, choice, removes});
        }
      }
    }
  }
  return edits;
}

std::string ChoicesText(const Choices& choices) {
  std::vector<std::string> words(choices.size());
  std::ranges::transform(choices, words.begin(), &Choice::Text);
  return base::Join(words, " ");
}

Choices ParseChoices(std::string_view text) {
  Choices choices;
  for (const std::string& word : SplitSteps(text)) choices.push_back(Choice::Parse(word));
  return choices;
}

}  // namespace passgym::plan
