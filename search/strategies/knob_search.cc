#include "search/strategies/knob_search.h"

#include <algorithm>
#include <map>
#include <utility>

#include "search/strategies/knob_board.h"

namespace passgym {
namespace {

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

using Genome = KnobBoard::Genome;
using Setting = KnobBoard::Setting;

struct Offspring {
  Genome genome;               // Its cost is still its parent's.
  std::vector<size_t> turned;  // The settings that its parent lacks.
};

class Evolution {
 public:
  Evolution(Evaluator& evaluator, Rng& rng)
      : evaluator_(evaluator),
        rng_(rng),
        board_(std::span(evaluator.actions()).first(evaluator.given_action_count())),
        settings_(board_.settings()) {}

  void Run() {
    for (const auto& [cost, candidate] : evaluator_.leaders()) {  // A policy's, if any.
      if (candidate == evaluator_.baseline()) continue;
      by_cost_.emplace(cost, board_.Read(candidate)).first->second.cost = cost;
    }
    const Genome opening = BestOpening();
    if (settings_.empty() && board_.passes().empty()) return;
    for (int turn = 0; !evaluator_.Exhausted(); ++turn) {
      // One outcome seldom changes the next few draws.
      evaluator_.Foresee(
          [&, settings = settings_, next = turn](Rng& dice) mutable {
            const Offspring offspring = Breed(next++, opening, settings, dice);
            Reweigh(settings, offspring, kRejected);
            return board_.Spell(offspring.genome);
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
    if (rng.Chance(kCrossoverChance)) return {KnobBoard::Cross(parent, Leader(rng), rng)};
    return Vary(rng.Chance(kDropChance) ? WithOneLess(parent, rng) : parent, settings, rng);
  }

  Offspring Vary(Genome child, std::vector<Setting>& settings, Rng& rng) const {
    std::vector<size_t> turned;
    if (settings.empty() || (!board_.passes().empty() && rng.Chance(kPassChance))) {
      for (int count = rng.Between(1, kMostPasses); count > 0; --count) {
        Candidate& passes = child.passes.at(rng.Below(KnobBoard::kStages));
        const int place = rng.Between(0, static_cast<int>(passes.size()));
        passes.insert(passes.begin() + place, rng.Pick(board_.passes()));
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

  const Genome& Leader(Rng& rng) const {
    auto leader = by_cost_.begin();
    while (std::next(leader) != by_cost_.end() && rng.Chance(kNextLeaderChance)) ++leader;
    return leader->second;
  }

  double Try(Genome genome) {
    const double cost = genome.cost = evaluator_.Evaluate(board_.Spell(genome));
    if (cost != kRejected) by_cost_.try_emplace(cost, std::move(genome));
    return cost;
  }

  Evaluator& evaluator_;
  Rng& rng_;
  KnobBoard board_;
  std::vector<Setting> settings_;     // With the weights that they have earned.
  std::map<double, Genome> by_cost_;  // The first of each cost.
};

}  // namespace

void KnobSearch::Search(Evaluator& evaluator, Rng& rng) { Evolution(evaluator, rng).Run(); }

}  // namespace passgym
