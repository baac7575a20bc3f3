// Chooses what to try next. It favours the cells (a decision on a target) that are below their
// quota, and the programs and places where a decision has changed an object. Threads may share it.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_set>
#include <vector>

#include "base/rng.h"
#include "benchmarks/campaign/record.h"
#include "benchmarks/campaign/subjects.h"

namespace passgym::campaign {

class Schedule {
 public:
  struct Scope {
    std::vector<const Target*> targets;
    std::vector<const plan::Decision*> decisions;
    int quota;
    uint64_t seed;
  };

  Schedule(const Subjects& subjects, Scope scope);

  // For a visit of an earlier run.
  void Resume(const Record& record);

  // Empty if plain clang has failed on every program. With `only_fills`, each visit is for a cell.
  std::optional<Assignment> NextVisit(bool only_fills);
  base::Rng RngFor(int64_t visit) const;

  // A decision, one of its choices and a place. `so_far` are the visit's earlier trials.
  std::optional<ForcedChoice> NextChoice(const Assignment& assignment,
                                         const std::vector<Trial>& so_far, base::Rng& rng);

  // False if the object has been run before, or is about to be.
  bool Claim(int64_t object);

  void Learn(const Assignment& assignment, const Trial& trial);
  void RuleOut(const Assignment& assignment);

 private:
  struct Odds {
    int tries = 0;
    int hits = 0;

    // With the weight of a few tries on the prior.
    double Rate(double prior) const { return (hits + 2 * prior) / (tries + 2); }
  };

  using Build = std::pair<std::string, plan::Goal>;

  struct History {
    std::map<const Target*, int> counts;
    std::map<std::string, int, std::less<>> counts_by_choice;
    std::map<std::tuple<const Target*, std::string, plan::Goal>, Odds> by_setting;
    std::map<plan::Goal, Odds> by_goal;
    std::map<Build, Odds> by_build;
    std::map<std::pair<Build, const Target*>, Odds> by_build_and_target;
    std::array<Odds, kPlaces> by_place;
    std::map<std::string, std::array<Odds, kPlaces>> by_program_and_place;
    std::map<const Target*, int> vain_pursuits;  // Visits for the cell since it last gained.
    // Visits in which it has acted, by program.
    std::map<const Target*, std::map<std::string, std::vector<Assignment>>> hits;
  };

  void Expect(const std::string& program);
  double Need(const plan::Decision& decision, const Target& target);
  double Promise(const plan::Decision& decision, const Assignment& assignment);
  Assignment Explore(base::Rng& rng);
  std::optional<Assignment> Pursue(base::Rng& rng);

  const Subjects& subjects_;
  Scope scope_;
  std::mutex mutex_;
  int64_t visits_ = 0;
  std::map<const plan::Decision*, History> histories_;
  std::map<std::pair<const plan::Decision*, plan::Goal>, bool> serves_;
  std::set<std::tuple<Build, const Target*, std::string>> ruled_out_;
  std::vector<std::string> own_round_;  // Our own programs take turns.
  std::unordered_set<int64_t> objects_;
};

}  // namespace passgym::campaign
