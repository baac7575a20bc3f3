#include "tools/track/diff.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <set>

#include "base/text.h"
#include "tools/track/git.h"
#include "tools/track/names.h"

namespace passgym::track {
namespace {

using Json = nlohmann::ordered_json;

Figures ThresholdsOf(const DiffOptions& options) {
  if (!(options.percent >= 0 && options.time_percent >= 0))
    throw base::InputError("a threshold is a percentage of at least 0");
  Figures thresholds;
  for (const std::string& name :
       options.metrics.empty() ? base::Names(kMetrics) : options.metrics) {
    const Metric& metric = FindMetric(name);
    thresholds.at(metric.index()) =
        (metric.source == Metric::kMeasured ? options.time_percent : options.percent) / 100;
  }
  return thresholds;
}

// A function that left one file and appeared in another is the same function.
void JoinMoved(std::vector<Store::Difference>& differences) {
  std::map<std::string, std::vector<Store::Difference*>> lone;
  for (Store::Difference& each : differences) {
    if (!each.before || !each.after)
      lone[(each.before ? each.before : each.after)->function].push_back(&each);
  }
  for (const auto& [function, both] : lone) {
    if (function != kWholeFile && both.size() == 2 && both[0]->before && both[1]->after)
      both[0]->after = std::exchange(both[1]->after, {});
  }
  std::erase_if(differences, [](const auto& each) { return !each.before && !each.after; });
}

size_t FigureCount(const Entry& entry) {
  return std::ranges::count_if(entry.figures, [](const auto& each) { return each.has_value(); });
}

std::optional<Change> Judge(Store::Difference difference, const Figures& thresholds) {
  Change change{.before = std::move(difference.before), .after = std::move(difference.after)};
  const auto as = [&](Change::Kind kind) {
    change.kind = kind;
    return std::move(change);
  };
  if (!change.after)
    return as(change.before->function == kWholeFile ? Change::kFixed : Change::kRemoved);
  if (!change.before)
    return as(change.after->function == kWholeFile ? Change::kBroken : Change::kAdded);
  const Entry& before = *change.before;
  const Entry& after = *change.after;
  if (!after.reason.empty() && (before.reason.empty() || FigureCount(after) < FigureCount(before)))
    return as(Change::kBroken);
  for (const Metric& metric : kMetrics) {
    const size_t i = metric.index();
    if (!thresholds.at(i) || !before.figures.at(i) || !after.figures.at(i)) continue;
    const double from = *before.figures.at(i);
    const double to = *after.figures.at(i);
    if (std::abs(to - from) <= *thresholds.at(i) * from) continue;
    // The same machine code has the same speed, whatever the clock said.
    if (metric.source == Metric::kMeasured &&
        (before.timed_object == after.timed_object || before.timed_how != after.timed_how))
      continue;
    change.moved.push_back(&metric);
  }
  if (!change.moved.empty() && change.RatioOf(*change.Telling()) > 1) return as(Change::kWorse);
  if (!before.reason.empty() && after.reason.empty()) return as(Change::kFixed);
  return change.moved.empty() ? std::nullopt : std::optional(as(Change::kBetter));
}

// Leaves out the figures that were not taken alike.
Figures Comparable(Figures thresholds, const Build& before, const Build& after,
                   std::set<std::string>& notes) {
  for (const Metric& metric : kMetrics) {
    if (!thresholds.at(metric.index()) || metric.Compares(before, after)) continue;
    notes.insert(
        std::format("{}: the model changed from {} of LLVM {} to {} of LLVM {}, so its figures are "
                    "not compared",
                    after.name, before.cpu, before.analyser, after.cpu, after.analyser));
    thresholds.at(metric.index()).reset();
  }
  return thresholds;
}

Json FiguresJson(const std::optional<Entry>& entry) {
  if (!entry) return nullptr;
  report::TextTable table{base::Names(kMetrics), {{}}};
  for (const Metric& metric : kMetrics)
    table.rows[0].push_back(metric.Cell(entry->figures.at(metric.index())));
  table.headings.emplace_back("reason");
  table.rows[0].push_back({entry->reason});
  return table.ToJson()[0];
}

}  // namespace

std::string_view Change::KindName() const {
  return std::array{"broken", "worse", "better", "fixed", "removed", "added"}.at(kind);
}

double Change::RatioOf(const Metric& metric) const {
  // A function that was empty counts as having had one byte or instruction.
  const double from = *before->figures.at(metric.index());
  return from > 0 ? *after->figures.at(metric.index()) / from
                  : 1 + *after->figures.at(metric.index());
}

const Metric* Change::Telling() const {
  if (moved.empty()) return nullptr;
  const auto [best, worst] =
      std::ranges::minmax(moved, {}, [&](auto* metric) { return RatioOf(*metric); });
  return RatioOf(*worst) > 1 ? worst : best;
}

std::string Change::Details() const {
  std::vector<std::string> parts;
  for (const Metric* metric : moved) {
    const double from = *before->figures.at(metric->index());
    const double to = *after->figures.at(metric->index());
    parts.push_back(std::format("{} {} -> {} ({:+.0f}%)", metric->name, metric->Text(from),
                                metric->Text(to), 100 * (RatioOf(*metric) - 1)));
  }
  if (before && after && before->constants != after->constants)
    parts.push_back(std::format("constants '{}' -> '{}'", before->constants, after->constants));
  if (after && !after->reason.empty()) parts.push_back(after->reason);
  return base::Join(parts, ", ");
}

std::string Diff::PairName(size_t pair) const {
  const auto& [from, to] = pairs[pair];
  return from.name == to.name ? to.name : from.name + " -> " + to.name;
}

size_t Diff::Regressions() const { return std::ranges::count_if(changes, &Change::IsRegression); }

bool Diff::LeavesAnythingOut() const {
  return has_lone_builds || std::ranges::count(changes, Change::kRemoved, &Change::kind) > 0;
}

std::string Diff::ToText() const {
  report::TextTable table{{"change", "function", "file", "build", "details"}};
  for (const Change& change : changes) {
    table.rows.push_back({{std::string(change.KindName())},
                          {change.entry().function},
                          {change.entry().file},
                          {PairName(change.pair)},
                          {change.Details()}});
  }
  table.DropEmptyColumns();
  return std::format("{}{} -> {}: {}, {}\n", changes.empty() ? "" : table.ToText(), before.name,
                     after.name, base::Count(Regressions(), "regression"),
                     base::Count(changes.size() - Regressions(), "other change"));
}

Json Diff::ToJson() const {
  Json rows = Json::array();
  for (const Change& change : changes) {
    Json moved = Json::array();
    for (const Metric* metric : change.moved) moved.push_back(metric->name);
    rows.push_back({{"change", change.KindName()},
                    {"function", change.entry().function},
                    {"file", change.entry().file},
                    {"build", PairName(change.pair)},
                    {"metrics", moved},
                    {"before", FiguresJson(change.before)},
                    {"after", FiguresJson(change.after)}});
  }
  return {{"before", before.name},
          {"after", after.name},
          {"regressions", Regressions()},
          {"changes", rows},
          {"notes", notes}};
}

Diff CompareLabels(Store& store, const Label& before, const Label& after,
                   const DiffOptions& options) {
  const Figures wanted = ThresholdsOf(options);
  Diff diff{before, after, Counterparts(store.Builds(before), store.Builds(after))};
  diff.idle_metrics = options.metrics;
  std::set<std::string> notes;
  std::set<int64_t> paired;
  for (size_t pair = 0; pair < diff.pairs.size(); ++pair) {
    const auto& [from, to] = diff.pairs[pair];
    paired.insert({from.id, to.id});
    if (from.version != to.version)
      notes.insert(std::format("{}: '{}' became '{}'", to.compiler, from.version, to.version));
    if (from.flags != to.flags)
      notes.insert(std::format("the flags '{}' became '{}'", from.flags, to.flags));
    const Figures thresholds = Comparable(wanted, from, to, notes);
    std::erase_if(diff.idle_metrics, [&](const std::string& name) {
      const Metric& metric = FindMetric(name);
      return metric.Compares(from, to) && store.CanCompare(from, to, metric);
    });
    std::vector<Store::Difference> differences = store.Differences(from, to, thresholds);
    JoinMoved(differences);
    for (Store::Difference& difference : differences) {
      if (auto change = Judge(std::move(difference), thresholds))
        diff.changes.emplace_back(std::move(*change)).pair = pair;
    }
  }
  for (const Label& label : {before, after}) {
    for (const Build& build : store.Builds(label)) {
      if (paired.contains(build.id)) continue;
      notes.insert(std::format("{} is only in {}, and is not compared", build.name, label.name));
      diff.has_lone_builds = true;
    }
    for (const Label& other : store.Labels()) {
      if (other.name == label.name + std::string(kDirty) && other.last_write > label.last_write &&
          other.id != after.id)
        notes.insert(
            std::format("{} was recorded after {}, and is not compared", other.name, label.name));
    }
  }
  diff.notes.assign(notes.begin(), notes.end());
  std::ranges::stable_sort(diff.changes, {}, [](const Change& change) {
    const double ratio = change.moved.empty() ? 1 : change.RatioOf(*change.Telling());
    return std::pair(change.kind, -std::max(ratio, 1 / ratio));
  });
  return diff;
}

}  // namespace passgym::track
