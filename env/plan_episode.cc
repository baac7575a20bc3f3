#include "env/plan_episode.h"

#include <algorithm>
#include <optional>
#include <ranges>

namespace passgym::env {
namespace {

// Order matters only among the passes and attributes of one slot.
plan::Choices BySlot(plan::Choices choices) {
  std::ranges::stable_sort(choices, {}, [](const plan::Choice& choice) {
    using enum plan::Effect::Kind;
    const plan::Effect effect = choice.Effects().front();
    const bool is_unordered = effect.kind == kOption || effect.kind == kOmit;
    return std::pair(effect.slot, is_unordered ? choice.name : "");
  });
  return choices;
}

// The plan from which the action leads to this one, if there is one.
std::optional<plan::Plan> Undone(const plan::Plan& after, const SiteWalk& walk, const Stop& stop,
                                 const Space::Offer& offer, const plan::Choice& made) {
  plan::Plan before = after;
  const std::vector<plan::Edit> edits = walk.EditsFor(stop, offer, after);
  for (const plan::Edit& edit : edits) {
    plan::Choices& choices = before.choices[edit.site];
    const auto last = std::find(choices.rbegin(), choices.rend(), made);
    if (last != choices.rend()) choices.erase(std::prev(last.base()));
    if (choices.empty()) before.choices.erase(edit.site);
  }
  plan::Plan again = before;
  for (const plan::Edit& edit : walk.EditsFor(stop, offer, before)) again.Apply(edit);
  const bool is_same = std::ranges::all_of(edits, [&](const plan::Edit& edit) {
    return BySlot(again.At(edit.site)) == BySlot(after.At(edit.site));
  });
  return is_same && before != after ? std::optional(before) : std::nullopt;
}

}  // namespace

// It works backwards, and takes out of the plan each choice that an action would put back.
PlanEpisode EpisodeFor(const plan::Plan& plan, PlanEnvironment& environment) {
  const Rules& rules = environment.rules();
  if (rules.rows > 1) throw base::InputError("a plan converts only to steps of one action each");
  const std::vector<PlanAction>& all = rules.plan_actions;
  PlanEpisode episode{Resolved(plan, *environment.problem().service())};
  const SiteWalk walk = environment.WalkFor(episode.start);
  for (const Stop& stop : std::views::reverse(walk.stops())) {
    episode.actions.push_back(kNextAction);
    const std::vector<bool> legal = walk.Legal(stop);
    std::set<int> decided;
    const plan::Choices choices = episode.start.At(stop.site);
    for (const plan::Choice& made : std::views::reverse(choices)) {
      const auto action = std::ranges::find(all, made.name, &PlanAction::name);
      if (action == all.end() || !action->offer || !made.slot.empty() ||
          !legal[action - all.begin()] || decided.contains(action->decision))
        continue;
      if (auto before = Undone(episode.start, walk, stop, *action->offer, made)) {
        episode.start = *std::move(before);
        episode.actions.push_back(static_cast<int>(action - all.begin()));
        decided.insert(action->decision);
      }
    }
  }
  const auto opening =
      std::ranges::find(all, std::optional(episode.start.opening), &PlanAction::opening);
  if (opening != all.end()) {
    episode.start.opening = plan::Plan::Baseline().opening;
    episode.actions.push_back(static_cast<int>(opening - all.begin()));
  }
  std::ranges::reverse(episode.actions);
  return episode;
}

}  // namespace passgym::env
