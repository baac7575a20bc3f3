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

struct Offspring {
  Genome genome;               // Its cost is still its parent's.
  std::vector<size_t> turned;  // The settings that its parent lacks.
};

class Evolution {
 public:
  Evolution(Evaluator& evaluator, Rng& rng) : evaluator_(evaluator), rng_(rng) {
    std::set<int> others;
    for (int action = 0; action < evaluator.given_action_count(); ++action) others.insert(action);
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
    for (const auto& [cost, candidate] : evaluator_.leaders()) {  // A policy's, if any.
      if (candidate != evaluator_.baseline()) by_cost_.emplace(cost, Read(candidate, cost));
    }
    const Genome opening = BestOpening();
    if (settings_.empty() && passes_.empty()) return;
    for (int turn = 0; !evaluator_.Exhausted(); ++turn) {
      // One outcome seldom changes the next few draws.
      evaluator_.Foresee(
          [&, settings = settings_, next = turn](Rng& dice) mutable {
            const Offspring offspring = Breed(next++, opening, settings, dice);
            Reweigh(settings, offspring, kRejected);
            return Spell(offspring.genome);
          },
          rng_);
      const Offspring offspring = Breed(turn, opening, settings_, rng_);
      Reweigh(settings_, offspring, Try(offspring.genome));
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

  Offspring Breed(int turn, const Genome& opening, std::vector<Setting>& settings, Rng& rng) const {
    if (turn < kFirstVariations) return Vary(opening, settings, rng);
    const Genome& parent = Leader(rng);
    if (rng.Chance(kCrossoverChance)) return {Cross(parent, Leader(rng), rng)};
    return Vary(rng.Chance(kDropChance) ? WithOneLess(parent, rng) : parent, settings, rng);
  }

  Offspring Vary(Genome child, std::vector<Setting>& settings, Rng& rng) const {
    std::vector<size_t> turned;
    if (settings.empty() || (!passes_.empty() && rng.Chance(kPassChance))) {
      for (int count = rng.Between(1, kMostPasses); count > 0; --count) {
        Candidate& passes = child.passes.at(rng.Below(kStages));
        const int place = rng.Between(0, static_cast<int>(passes.size()));
        passes.insert(passes.begin() + place, rng.Pick(passes_));
      }
    } else {
      for (int count = rng.Between(1, kMostTurns); count > 0; --count) {
        const size_t drawn = Draw(settings, rng);
        const Setting& setting = settings[drawn];
        const auto [place, is_new] = child.settings.try_emplace(setting.knob, setting.action);
        if (is_new || std::exchange(place->second, setting.action) != setting.action) {
          turned.push_back(drawn);
        }
      }
    }
    return {std::move(child), std::move(turned)};
  }

  static void Reweigh(std::vector<Setting>& settings, const Offspring& offspring, double cost) {
    const double parent_cost = offspring.genome.cost;
    for (const size_t turned : offspring.turned) {
      if (cost == parent_cost) {
        settings[turned].weight *= kAfterNoChange;
      } else {
        settings[turned].weight *= cost < kClearGain * parent_cost ? kAfterGain : kAfterLoss;
      }
    }
  }

  static size_t Draw(std::vector<Setting>& settings, Rng& rng) {
    double total = 0;
    for (const Setting& setting : settings) total += setting.weight;
    for (Setting& setting : settings) setting.weight /= total;
    double left = 1;
    for (size_t i = 0; i < settings.size(); ++i) {
      if (rng.Chance(settings[i].weight / left)) return i;
      left -= settings[i].weight;
    }
    return settings.size() - 1;
  }

  static Genome WithOneLess(Genome genome, Rng& rng) {
    if (genome.settings.empty()) return genome;
    genome.settings.erase(rng.Pick(genome.settings).first);
    return genome;
  }

  // Takes most of what only one of the two has.
  static Genome Cross(Genome first, const Genome& second, Rng& rng) {
    std::erase_if(first.settings, [&](const auto& setting) {
      return !second.settings.contains(setting.first) && rng.Chance(0.25);
    });
    for (const auto& [knob, action] : second.settings) {
      if (rng.Chance(first.settings.contains(knob) ? 0.5 : 0.75)) first.settings[knob] = action;
    }
    return first;
  }

  const Genome& Leader(Rng& rng) const {
    auto leader = by_cost_.begin();
    while (std::next(leader) != by_cost_.end() && rng.Chance(kNextLeaderChance)) ++leader;
    return leader->second;
  }

  double Try(Genome genome) {
    const double cost = genome.cost = evaluator_.Evaluate(Spell(genome));
    if (cost != kRejected) by_cost_.try_emplace(cost, std::move(genome));
    return cost;
  }

  // The reverse of Spell.
  Genome Read(const Candidate& candidate, double cost) const {
    Genome genome{.cost = cost};
    size_t stage = 0;
    for (const int action : candidate) {
      const auto setting = std::ranges::find(settings_, action, &Setting::action);
      if (setting != settings_.end()) {
        genome.settings[setting->knob] = action;
      } else if (const auto passed = std::ranges::find(stages_, action); passed != stages_.end()) {
        stage = 1 + (passed - stages_.begin());
      } else if (action == evaluator_.baseline().front()) {
        stage = kStages - 1;
      } else {
        genome.passes.at(stage).push_back(action);
      }
    }
    return genome;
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
