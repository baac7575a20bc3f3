#include "search/strategies/knob_search.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "env/knobs.h"

namespace passgym {
namespace {

constexpr size_t kStages = 4;
// Before the search follows its leaders, it tries this many variations of the best opening.
constexpr int kFirstVariations = 24;
constexpr int kMostTurns = 4;
constexpr double kNextLeaderChance = 0.55;
constexpr double kCrossoverChance = 0.25;
constexpr double kDropChance = 0.3;
constexpr double kPassChance = 0.15;
constexpr int kMostPasses = 6;

// What a setting's weight is multiplied by, after a candidate that tried it.
constexpr double kAfterNoChange = 0.15;
constexpr double kAfterLoss = 0.5;
constexpr double kAfterGain = 1.3;
constexpr double kClearGain = 0.98;

struct Setting {
  size_t knob;
  int action;
  double weight;
};

struct Genome {
  std::map<size_t, int> settings;         // The action for each knob that is turned.
  std::array<Candidate, kStages> passes;  // Ahead of each stage's knobs.
  double cost = kRejected;
};

class Evolution {
 public:
  Evolution(Evaluator& evaluator, Rng& rng) : evaluator_(evaluator), rng_(rng) {
    std::set<int> others;
    for (int action = 0; action < evaluator.action_count(); ++action) others.insert(action);
    others.erase(evaluator.baseline().front());
    for (size_t knob = 0; knob < Knobs().size(); ++knob) {
      for (const Knob::Setting& setting : Knobs()[knob].settings) {
        const std::optional<int> action = evaluator.Find(setting.name);
        if (!action) continue;
        settings_.push_back({knob, *action, setting.promise});
        others.erase(*action);
      }
    }
    passes_.assign(others.begin(), others.end());
    for (const char* name : {"baseline-early", "baseline-inline", "baseline-late"}) {
      if (const std::optional<int> action = evaluator.Find(name)) stages_.push_back(*action);
    }
  }

  void Run() {
    const Genome opening = BestOpening();
    if (settings_.empty() && passes_.empty()) return;
    for (int i = 0; i < kFirstVariations && !evaluator_.Exhausted(); ++i) Vary(opening, opening);
    while (!evaluator_.Exhausted()) {
      const Genome parent = Leader();
      if (rng_.Chance(kCrossoverChance)) {
        Try(Cross(parent, Leader()));
      } else {
        Vary(parent, rng_.Chance(kDropChance) ? WithOneLess(parent) : parent);
      }
    }
  }

 private:
  // Specialisation and fast math open the way for other settings, so they count even at a loss.
  Genome BestOpening() {
    Genome opening;
    opening.cost = Try(opening);
    if (const std::optional<int> fast_math = evaluator_.Find(kFastMathAction)) {
      Genome inexact = opening;
      inexact.passes.front() = {*fast_math};
      inexact.cost = Try(inexact);
      if (inexact.cost != kRejected) opening = inexact;
    }
    for (const std::string_view name : {kSpecializeAction, kProfileAction}) {
      const auto setting = std::ranges::find(settings_, evaluator_.Find(name), &Setting::action);
      if (setting == settings_.end()) continue;
      Genome next = opening;
      next.settings[setting->knob] = setting->action;
      next.cost = Try(next);
      if (next.cost < (name == kSpecializeAction ? kRejected : opening.cost)) opening = next;
    }
    return opening;
  }

  void Vary(const Genome& parent, Genome child) {
    std::vector<Setting*> turned;
    if (settings_.empty() || (!passes_.empty() && rng_.Chance(kPassChance))) {
      for (int count = rng_.Between(1, kMostPasses); count > 0; --count) {
        Candidate& passes = child.passes.at(rng_.Below(kStages));
        const int place = rng_.Between(0, static_cast<int>(passes.size()));
        passes.insert(passes.begin() + place, rng_.Pick(passes_));
      }
    } else {
      for (int count = rng_.Between(1, kMostTurns); count > 0; --count) {
        Setting& setting = Draw();
        const auto [place, is_new] = child.settings.try_emplace(setting.knob, setting.action);
        if (is_new || std::exchange(place->second, setting.action) != setting.action) {
          turned.push_back(&setting);
        }
      }
    }
    const double cost = Try(child);
    for (Setting* setting : turned) {
      if (cost == parent.cost) {
        setting->weight *= kAfterNoChange;
      } else {
        setting->weight *= cost < kClearGain * parent.cost ? kAfterGain : kAfterLoss;
      }
    }
  }

  Setting& Draw() {
    double total = 0;
    for (const Setting& setting : settings_) total += setting.weight;
    for (Setting& setting : settings_) setting.weight /= total;
    double left = 1;
    for (Setting& setting : settings_) {
      if (rng_.Chance(setting.weight / left)) return setting;
      left -= setting.weight;
    }
    return settings_.back();
  }

  Genome WithOneLess(Genome genome) {
    if (genome.settings.empty()) return genome;
    genome.settings.erase(rng_.Pick(genome.settings).first);
    return genome;
  }

  // Takes most of what only one of the two has.
  Genome Cross(Genome first, const Genome& second) {
    std::erase_if(first.settings, [&](const auto& setting) {
      return !second.settings.contains(setting.first) && rng_.Chance(0.25);
    });
    for (const auto& [knob, action] : second.settings) {
      if (rng_.Chance(first.settings.contains(knob) ? 0.5 : 0.75)) first.settings[knob] = action;
    }
    return first;
  }

  Genome Leader() {
    auto leader = by_cost_.begin();
    while (std::next(leader) != by_cost_.end() && rng_.Chance(kNextLeaderChance)) ++leader;
    return leader->second;
  }

  double Try(Genome genome) {
    const double cost = genome.cost = evaluator_.Evaluate(Spell(genome));
    if (cost != kRejected) by_cost_.try_emplace(cost, std::move(genome));
    return cost;
  }

  Candidate Spell(const Genome& genome) const {
    std::array<Candidate, kStages> parts = genome.passes;
    for (const auto& [knob, action] : genome.settings) {
      parts.at(static_cast<size_t>(Knobs()[knob].stage)).push_back(action);
    }
    const bool is_whole = stages_.size() < kStages - 1 || (parts[1].empty() && parts[2].empty());
    if (is_whole) parts[2].push_back(evaluator_.baseline().front());
    Candidate candidate;
    for (size_t i = 0; i < kStages; ++i) {
      if (i > 0 && !is_whole) candidate.push_back(stages_[i - 1]);
      candidate.insert(candidate.end(), parts.at(i).begin(), parts.at(i).end());
    }
    return candidate;
  }

  Evaluator& evaluator_;
  Rng& rng_;
  std::vector<Setting> settings_;
  Candidate passes_;  // The actions that belong to no knob.
  Candidate stages_;
  std::map<double, Genome> by_cost_;  // The first of each cost.
};

}  // namespace

void KnobSearch::Search(Evaluator& evaluator, Rng& rng) { Evolution(evaluator, rng).Run(); }

}  // namespace passgym
