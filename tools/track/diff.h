// What changed between two labels.
#pragma once

#include <string>
#include <vector>

#include "tools/track/store.h"

namespace passgym::track {

struct DiffOptions {
  double percent = 5;
  double time_percent = 25;          // Times are noisy, and the other figures are not.
  std::vector<std::string> metrics;  // If none, all.
};

struct Change {
  enum Kind { kBroken, kWorse, kBetter, kFixed, kRemoved, kAdded };

  Kind kind;
  size_t pair = 0;  // In Diff::pairs.
  std::optional<Entry> before;
  std::optional<Entry> after;
  std::vector<const Metric*> moved;

  double RatioOf(const Metric& metric) const;  // After over before.
  const Metric* Telling() const;  // Of those that moved, the worst, or the best if none is worse.
  const Entry& entry() const { return after ? *after : *before; }
  bool IsRegression() const { return kind <= kWorse; }
  std::string_view KindName() const;
  std::string Details() const;  // Such as "cycles 4.05 -> 8.05 (+99%)".
};

struct Diff {
  Label before;
  Label after;
  std::vector<std::pair<Build, Build>> pairs;
  std::vector<Change> changes;  // The worst first.
  std::vector<std::string> notes;
  std::vector<std::string> idle_metrics;  // Those asked for by name that no function has in both.
  bool has_lone_builds = false;

  std::string PairName(size_t pair) const;
  size_t Regressions() const;
  bool LeavesAnythingOut() const;  // A build with no counterpart, or a function that is gone.
  std::string ToText() const;
  nlohmann::ordered_json ToJson() const;
};

// Throws InputError for options out of range.
Diff CompareLabels(Store& store, const Label& before, const Label& after,
                   const DiffOptions& options);

}  // namespace passgym::track
