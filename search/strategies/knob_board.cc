#include "search/strategies/knob_board.h"

#include <algorithm>
#include <set>

#include "env/knobs.h"

namespace passgym {

KnobBoard::KnobBoard(std::span<const Action> actions)
    : baseline_(static_cast<int>(std::ranges::find(actions, kBaselineAction, &Action::passes) -
                                 actions.begin())) {
  const auto find = [&](std::string_view name) {
    return static_cast<int>(std::ranges::find(actions, name, &Action::name) - actions.begin());
  };
  const auto count = static_cast<int>(actions.size());
  std::set<int> others;
  for (int action = 0; action < count; ++action) others.insert(action);
  others.erase(baseline_);
  for (size_t knob = 0; knob < Knobs().size(); ++knob) {
    for (const Knob::Setting& setting : Knobs()[knob].settings) {
      const int action = find(setting.name);
      if (action == count) continue;
      settings_.push_back({knob, action, setting.promise});
      others.erase(action);
    }
  }
  passes_.assign(others.begin(), others.end());
  for (const char* name : {"baseline-early", "baseline-inline", "baseline-late"}) {
    if (find(name) != count) stages_.push_back(find(name));
  }
}

Candidate KnobBoard::Spell(const Genome& genome) const {
  std::array<Candidate, kStages> parts = genome.passes;
  for (const auto& [knob, action] : genome.settings) {
    parts.at(static_cast<size_t>(Knobs()[knob].stage)).push_back(action);
  }
  const bool is_whole = stages_.size() < kStages - 1 || (parts[1].empty() && parts[2].empty());
  if (is_whole) parts[2].push_back(baseline_);
  Candidate candidate;
  for (size_t i = 0; i < kStages; ++i) {
    if (i > 0 && !is_whole) candidate.push_back(stages_[i - 1]);
    candidate.insert(candidate.end(), parts.at(i).begin(), parts.at(i).end());
  }
  return candidate;
}

KnobBoard::Genome KnobBoard::Read(const Candidate& candidate) const {
  Genome genome;
  size_t stage = 0;
  for (const int action : candidate) {
    const auto setting = std::ranges::find(settings_, action, &Setting::action);
    if (setting != settings_.end()) {
      genome.settings[setting->knob] = action;
    } else if (const auto passed = std::ranges::find(stages_, action); passed != stages_.end()) {
      stage = 1 + (passed - stages_.begin());
    } else if (action == baseline_) {
      stage = kStages - 1;
    } else {
      genome.passes.at(stage).push_back(action);
    }
  }
  return genome;
}

KnobBoard::Genome KnobBoard::Cross(Genome first, const Genome& second, Rng& rng) {
  std::erase_if(first.settings, [&](const auto& setting) {
    return !second.settings.contains(setting.first) && rng.Chance(0.25);
  });
  for (const auto& [knob, action] : second.settings) {
    if (rng.Chance(first.settings.contains(knob) ? 0.5 : 0.75)) first.settings[knob] = action;
  }
  return first;
}

}  // namespace passgym
