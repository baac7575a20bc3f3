#include "benchmarks/campaign/schedule.h"

#include <algorithm>
#include <cmath>

#include "base/digest.h"

namespace passgym::campaign {
namespace {

constexpr double kNeedAboveQuota = 0.03;
constexpr double kFirstGuess = 0.2;  // Of how often a decision changes an object.
constexpr double kShareOfPursuits = 0.4;
constexpr double kShareOfReturns = 0.7;  // Of pursuits: to a build in which the decision has acted.
constexpr double kShareOfAims = 0.9;     // Not 1, since the company may have given no new group.
constexpr int kExploringVisits = 200;    // Before the first pursuit.
constexpr int kExpectedHits = 8;         // Enough to outlast a miss at each place.
constexpr int kDrawsForAVisit = 1000;
// Each hit in a visit takes this much off a decision's weight, to spread a cell over programs.
constexpr double kRepetition = 0.7;

}  // namespace

Schedule::Schedule(const Subjects& subjects, Scope scope)
    : subjects_(subjects), scope_(std::move(scope)) {
  for (const plan::Decision* decision : scope_.decisions) {
    for (const plan::Goal goal : {plan::Goal::kSize, plan::Goal::kSpeed}) {
      serves_[{decision, goal}] = Serves(*decision, goal);
    }
  }
  for (const Subjects::Source& source : subjects_.sources()) {
    if (!source.is_own) continue;
    for (const std::string& name : source.names) Expect(name);
  }
}

// A program starts with hits for each decision that it was written for.
void Schedule::Expect(const std::string& program) {
  const std::vector<std::string> names = subjects_.Get(program).decisions;
  for (const auto& [use, serves] : serves_) {
    const auto [decision, goal] = use;
    if (serves && std::ranges::count(names, decision->name) > 0) {
      histories_[decision].by_build[{program, goal}] = {.tries = kExpectedHits,
                                                        .hits = kExpectedHits};
    }
  }
}

void Schedule::Resume(const Record& record) {
  visits_ = std::max(visits_, record.assignment.number + 1);
  if (!subjects_.Has(record.assignment.program)) return;
  if (!record.obstacle.empty()) RuleOut(record.assignment);
  for (const Trial& trial : record.trials) {
    Claim(trial.object);
    Learn(record.assignment, trial);
  }
}

base::Rng Schedule::RngFor(int64_t visit) const {
  return base::Rng(base::Digest::Of(std::to_string(scope_.seed)).Then(std::to_string(visit)).low);
}

std::optional<Assignment> Schedule::NextVisit(bool only_fills) {
  const std::scoped_lock lock(mutex_);
  base::Rng rng = RngFor(~visits_);
  for (int draw = 0; draw < kDrawsForAVisit; ++draw) {
    std::optional<Assignment> next;
    if (only_fills || (visits_ >= kExploringVisits && rng.Chance(kShareOfPursuits)))
      next = Pursue(rng);
    if (!next) next = Explore(rng);
    if (next->target->links) next->goal = plan::Goal::kSize;
    const auto applies = [&](const plan::Decision* decision) {
      return next->target->Has(*decision) && serves_[{decision, next->goal}];
    };
    if (std::ranges::none_of(scope_.decisions, applies)) continue;
    if (ruled_out_.contains({{next->program, next->goal}, next->target, next->setting})) continue;
    next->number = visits_++;
    return next;
  }
  return std::nullopt;
}

Assignment Schedule::Explore(base::Rng& rng) {
  std::vector<double> shares;
  for (const Subjects::Source& source : subjects_.sources()) shares.push_back(source.share);
  const Subjects::Source& source = subjects_.sources()[rng.Weighted(shares)];
  Assignment next{.program = rng.Pick(source.names), .target = rng.Pick(scope_.targets)};
  if (source.is_own) {
    if (own_round_.empty()) rng.Shuffle(own_round_ = source.names);
    next.program = own_round_.back();
    own_round_.pop_back();
    const std::vector<std::string> suited = subjects_.Get(next.program).targets;
    std::vector<const Target*> targets = scope_.targets;
    std::erase_if(targets, [&](const Target* target) {
      return !suited.empty() && std::ranges::count(suited, target->Machine()) == 0;
    });
    if (!targets.empty()) next.target = rng.Pick(targets);
  }
  next.setting = rng.Pick(next.target->settings);
  const bool has_loops =
      next.program.find("/vect/") != std::string::npos || next.program.starts_with("own/loops/");
  next.goal = rng.Chance(has_loops ? 0.8 : 0.3) ? plan::Goal::kSpeed : plan::Goal::kSize;
  return next;
}

// Draws a cell that is below its quota, and then a program on which its decision has had an effect.
std::optional<Assignment> Schedule::Pursue(base::Rng& rng) {
  std::vector<std::pair<const plan::Decision*, const Target*>> cells;
  std::vector<double> weights;
  for (const plan::Decision* decision : scope_.decisions) {
    for (const Target* target : scope_.targets) {
      History& history = histories_[decision];
      const int count = history.counts[target];
      if (!target->Has(*decision) || count >= scope_.quota) continue;
      cells.emplace_back(decision, target);
      // A cell that does not gain is slowly given up.
      weights.push_back((1.1 - 1.0 * count / scope_.quota) / (1 + history.vain_pursuits[target]));
    }
  }
  if (cells.empty()) return std::nullopt;
  const auto [decision, target] = cells[rng.Weighted(weights)];
  History& history = histories_[decision];
  ++history.vain_pursuits[target];
  if (const auto& hits = history.hits[target]; !hits.empty() && rng.Chance(kShareOfReturns)) {
    std::vector<const std::vector<Assignment>*> programs;
    weights.clear();
    for (const auto& [program, visits] : hits) {
      programs.push_back(&visits);
      weights.push_back(Promise(*decision, visits.back()));
    }
    return rng.Pick(*programs[rng.Weighted(weights)]);
  }
  std::vector<Assignment> candidates;
  weights.clear();
  for (const auto& [build, odds] : history.by_build) {
    if (odds.hits == 0) continue;
    for (const std::string_view setting : target->settings) {
      const Assignment& candidate =
          candidates.emplace_back(0, build.first, target, std::string(setting), build.second);
      weights.push_back(
          std::pow(Promise(*decision, candidate), 2) *
          history.by_setting[{target, candidate.setting, build.second}].Rate(kFirstGuess));
    }
  }
  if (candidates.empty()) return std::nullopt;
  Assignment next = candidates[rng.Weighted(weights)];
  next.aim = decision;
  return next;
}

std::optional<ForcedChoice> Schedule::NextChoice(const Assignment& assignment,
                                                 const std::vector<Trial>& so_far, base::Rng& rng) {
  const std::scoped_lock lock(mutex_);
  std::map<const plan::Decision*, int> hits;
  std::array<Odds, kPlaces> places;
  for (const Trial& trial : so_far) {
    hits[trial.decision] += trial.Counts() ? 1 : 0;
    ++places.at(trial.place).tries;
    places.at(trial.place).hits += trial.Acts() ? 1 : 0;
  }
  const plan::Decision* aim = assignment.aim;
  if (aim != nullptr &&
      (hits[aim] * 3 >= scope_.quota || histories_[aim].counts[assignment.target] >= scope_.quota))
    aim = nullptr;
  // A decision whose object was known needs other company, so the next may be any that acts. A
  // small program has few objects, so the aim of a visit gets new company each time.
  std::optional<Place> wanted;
  if (!so_far.empty() && so_far.back().result == Result::kRepeated) wanted = so_far.back().place;
  const bool repeats = aim != nullptr && assignment.place_of_aim;
  if (repeats) wanted = assignment.place_of_aim;
  const bool has_company =
      so_far.empty() || (so_far.back().decision != aim && so_far.back().Acts());
  if (repeats && has_company && rng.Chance(kShareOfAims))
    return ForcedChoice{aim, &aim->alternatives[rng.Below(aim->alternatives.size())], *wanted};

  const auto fits = [&](const plan::Decision& decision, Place place) {
    return Fits(decision, place) && (!wanted || FamilyOf(place) == FamilyOf(*wanted));
  };
  std::vector<double> weights;
  for (const plan::Decision* decision : scope_.decisions) {
    const bool applies = assignment.target->Has(*decision) &&
                         serves_[{decision, assignment.goal}] &&
                         (!wanted || Fits(*decision, *wanted));
    const double need = wanted ? 1 : Need(*decision, *assignment.target);
    weights.push_back(applies ? need * std::pow(Promise(*decision, assignment), 2) *
                                    std::pow(kRepetition, hits[decision])
                              : 0);
  }
  if (std::ranges::max(weights) == 0) return std::nullopt;
  const plan::Decision* decision = scope_.decisions[rng.Weighted(weights)];
  if (!wanted && aim != nullptr && rng.Chance(Promise(*aim, assignment))) decision = aim;

  History& history = histories_[decision];
  weights.clear();
  for (const plan::Alternative& alternative : decision->alternatives) {
    weights.push_back(1 / std::sqrt(1 + history.counts_by_choice[alternative.name]));
  }
  const plan::Alternative* alternative = &decision->alternatives[rng.Weighted(weights)];
  weights.clear();
  for (int place = 0; place < kPlaces; ++place) {
    const double rate = history.by_program_and_place[assignment.program].at(place).Rate(
        history.by_place.at(place).Rate(kFirstGuess));
    weights.push_back(fits(*decision, static_cast<Place>(place))
                          ? rate * rate * std::sqrt(places.at(place).Rate(kFirstGuess))
                          : 0);
  }
  return ForcedChoice{decision, alternative, static_cast<Place>(rng.Weighted(weights))};
}

bool Schedule::Claim(int64_t object) {
  const std::scoped_lock lock(mutex_);
  return objects_.insert(object).second;
}

void Schedule::Learn(const Assignment& assignment, const Trial& trial) {
  if (trial.decision == nullptr) return;
  const std::scoped_lock lock(mutex_);
  History& history = histories_[trial.decision];
  const Build build(assignment.program, assignment.goal);
  for (Odds* odds :
       {&history.by_setting[{assignment.target, assignment.setting, assignment.goal}],
        &history.by_goal[assignment.goal], &history.by_build[build],
        &history.by_build_and_target[{build, assignment.target}], &history.by_place.at(trial.place),
        &history.by_program_and_place[assignment.program].at(trial.place)}) {
    ++odds->tries;
    odds->hits += trial.Acts() ? 1 : 0;
  }
  const int hit = trial.Counts() ? 1 : 0;
  history.counts[assignment.target] += hit;
  history.counts_by_choice[trial.choice] += hit;
  if (!trial.Counts()) return;
  history.vain_pursuits[assignment.target] = 0;
  if (history.counts[assignment.target] > scope_.quota) return;
  Assignment& again = history.hits[assignment.target][assignment.program].emplace_back(assignment);
  again.aim = trial.decision;
  again.place_of_aim = trial.place;
}

void Schedule::RuleOut(const Assignment& assignment) {
  const std::scoped_lock lock(mutex_);
  ruled_out_.insert({{assignment.program, assignment.goal}, assignment.target, assignment.setting});
}

// The fewer a cell has, the more a hit is worth: that makes up for decisions that seldom act.
double Schedule::Need(const plan::Decision& decision, const Target& target) {
  const double count = histories_[&decision].counts[&target];
  if (count >= scope_.quota) return kNeedAboveQuota * scope_.quota / count;
  return scope_.quota / (count + 0.3 * scope_.quota);
}

// The chance that the decision changes an object, from ever more specific evidence.
double Schedule::Promise(const plan::Decision& decision, const Assignment& assignment) {
  History& history = histories_[&decision];
  const Build build(assignment.program, assignment.goal);
  const auto rate = [](const auto& table, const auto& key, double prior) {
    const auto odds = table.find(key);
    return odds != table.end() ? odds->second.Rate(prior) : prior;
  };
  double overall =
      history.by_setting[{assignment.target, assignment.setting, assignment.goal}].Rate(
          history.by_goal[assignment.goal].Rate(kFirstGuess));
  // Our own programs are visited again and again, so it pays to learn about them.
  if (IsOwn(assignment.program)) overall = std::max(overall, kFirstGuess);
  return rate(history.by_build_and_target, std::pair(build, assignment.target),
              rate(history.by_build, build, overall));
}

}  // namespace passgym::campaign
