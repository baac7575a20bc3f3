#include "tools/track/store.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "base/text.h"
#include "tools/track/git.h"
#include "tools/track/names.h"

namespace passgym::track {
namespace {

using Json = nlohmann::ordered_json;
using Values = std::span<const nlohmann::json>;

constexpr int kApplicationId = 0x50475452;  // "PGTR"
constexpr size_t kShortestRevision = 4;

// A build's results lie together in the order of their functions, so that two builds compare in one
// pass. Most code stays the same from label to label, and its listing is stored once.
constexpr std::string_view kVersion1 = R"(
CREATE TABLE labels (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, recorded TEXT DEFAULT CURRENT_TIMESTAMP,
  last_write INTEGER DEFAULT 0);
CREATE TABLE builds (
  id INTEGER PRIMARY KEY, label INTEGER NOT NULL REFERENCES labels,
  compiler TEXT NOT NULL, variant TEXT NOT NULL, flags TEXT NOT NULL, target TEXT NOT NULL,
  cpu TEXT NOT NULL, architecture TEXT, version TEXT, analyser TEXT,
  UNIQUE (label, compiler, variant, flags, target, cpu));
CREATE TABLE functions (
  id INTEGER PRIMARY KEY, file TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (file, name));
CREATE TABLE listings (
  id INTEGER PRIMARY KEY, digest TEXT UNIQUE, opcodes TEXT, spellings TEXT, assembly TEXT);
CREATE TABLE results (
  build INTEGER REFERENCES builds, function INTEGER REFERENCES functions,
  bytes INTEGER, instructions INTEGER, uops INTEGER, throughput REAL, latency INTEGER, cycles REAL,
  seconds REAL, reason TEXT, constants TEXT, timed_object TEXT, timed_how TEXT,
  listing INTEGER REFERENCES listings, PRIMARY KEY (build, function)) WITHOUT ROWID;
CREATE VIEW records AS SELECT
    labels.name AS label, recorded, compiler, version, variant, flags, target, cpu, analyser, file,
    functions.name AS function, constants, bytes, instructions, uops, throughput, latency, cycles,
    seconds, reason, opcodes, assembly
  FROM results JOIN builds ON builds.id = build JOIN labels ON labels.id = builds.label
  JOIN functions ON functions.id = results.function LEFT JOIN listings ON listings.id = listing;
)";

constexpr size_t kEntryColumns = kMetrics.size() + 8;

// Of the results called `results`, joined with the functions called f.
std::string EntryColumns(std::string_view results) {
  std::string columns;
  for (const Metric& metric : kMetrics) columns += std::format("{}.{}, ", results, metric.name);
  return columns + std::format(
                       "{0}.function, {0}.listing, {0}.reason, {0}.constants, {0}.timed_object, "
                       "f.file, f.name, {0}.timed_how",
                       results);
}

std::string TextIn(const nlohmann::json& value) { return value.is_string() ? value : ""; }

std::optional<Entry> EntryIn(Values values) {
  const Values rest = values.subspan(kMetrics.size());
  if (rest[0].is_null()) return std::nullopt;
  Entry entry{.file = TextIn(rest[5]),
              .function = TextIn(rest[6]),
              .reason = TextIn(rest[2]),
              .constants = TextIn(rest[3]),
              .timed_object = TextIn(rest[4]),
              .timed_how = TextIn(rest[7]),
              .function_id = rest[0],
              .listing_id = rest[1].is_null() ? 0 : rest[1].get<int64_t>()};
  for (size_t i = 0; i < kMetrics.size(); ++i) {
    if (values[i].is_number()) entry.figures.at(i) = values[i].get<double>();
  }
  return entry;
}

// For the results x and y of two builds, which are bound.
std::string BothHave(const Metric& metric) {
  return std::format("(x.build, y.build) = (?, ?) AND x.{0} > 0 AND y.{0} > 0{1}", metric.name,
                     metric.source == Metric::kMeasured ? " AND x.timed_how IS y.timed_how" : "");
}

std::vector<std::string> WordsIn(const nlohmann::json& value) {
  return TextIn(value).empty() ? std::vector<std::string>() : base::Split(TextIn(value), ' ');
}

}  // namespace

Store::Store(const std::filesystem::path& path, base::Database::Opening opening)
    : name_(path),
      database_(path.empty() ? throw base::InputError("--db needs the name of a file") : path,
                {"a store of passgym track", kApplicationId, {kVersion1}}, opening) {}

std::vector<Label> Store::Labels() {
  std::vector<Label> labels;
  database_.ForEach(
      "SELECT id, name, recorded, last_write FROM labels ORDER BY id", {}, [&](Values values) {
        labels.push_back({values[0], TextIn(values[1]), TextIn(values[2]), values[3]});
      });
  return labels;
}

Label Store::FindLabel(const std::string& name) {
  const std::vector<Label> labels = Labels();
  if (labels.empty()) throw base::InputError(name_ + ": nothing is recorded in it yet");
  if (name.empty()) return std::ranges::max(std::views::reverse(labels), {}, &Label::last_write);
  // A revision may be from a history that is not at hand, and be given longer or shorter.
  for (const bool asks_git : {false, true}) {
    const std::string wanted = asks_git ? RevisionLabel(name).value_or(name) : name;
    std::vector<Label> alike;
    for (const Label& label : labels) {
      if (label.name == wanted) return label;
      if (asks_git && IsRevisionLabel(label.name) && !wanted.ends_with(kDirty) &&
          wanted.size() >= kShortestRevision &&
          label.name.starts_with(wanted.substr(0, label.name.size())))
        alike.push_back(label);
    }
    if (alike.size() == 1) return alike.front();
  }
  constexpr ptrdiff_t kShown = 10;
  const std::span latest(labels.end() - std::min(kShown, std::ssize(labels)), labels.end());
  throw base::InputError(std::format("{}: no label '{}'; the latest are {}", name_, name,
                                     base::Join(base::Names(latest), ", ")));
}

std::vector<Build> Store::Builds(const Label& label) {
  std::vector<Build> builds;
  database_.ForEach(
      "SELECT compiler, variant, flags, target, cpu, architecture, version, analyser, id "
      "FROM builds WHERE label = ? ORDER BY id",
      {label.id}, [&](Values row) {
        builds.push_back({TextIn(row[0]), TextIn(row[1]), TextIn(row[2]), TextIn(row[3]),
                          TextIn(row[4]), TextIn(row[5]), TextIn(row[6]), TextIn(row[7]), row[8]});
      });
  NameBuilds(builds);
  return builds;
}

std::vector<Entry> Store::Entries(const Build& build) {
  std::vector<Entry> entries;
  database_.ForEach(
      std::format("SELECT {} FROM results AS x JOIN functions AS f ON f.id = x.function "
                  "WHERE x.build = ?",
                  EntryColumns("x")),
      {build.id}, [&](Values values) { entries.push_back(*EntryIn(values)); });
  return entries;
}

Listing Store::ListingOf(const Entry& entry) {
  Listing listing;
  database_.ForEach(
      "SELECT opcodes, spellings, assembly FROM listings WHERE id = ?", {entry.listing_id},
      [&](Values row) { listing = {WordsIn(row[0]), WordsIn(row[1]), TextIn(row[2])}; });
  return listing;
}

std::vector<Store::Difference> Store::Differences(const Build& before, const Build& after,
                                                  const Figures& thresholds) {
  std::string moved;
  std::vector<Json> values = {before.id, after.id};
  for (const Metric& metric : kMetrics) {
    if (!thresholds.at(metric.index())) continue;
    values.emplace_back(*thresholds.at(metric.index()));
    moved += std::format(" OR (y.{0} != x.{0} AND abs(y.{0} - x.{0}) > ?{1} * x.{0})", metric.name,
                         values.size());
  }
  // The names are looked up only for the rows that pass.
  const auto select = [](std::string_view condition) {
    return std::format(
        "SELECT {}, {} FROM results AS x "
        "LEFT JOIN results AS y ON (y.build, y.function) = (?2, x.function) "
        "CROSS JOIN functions AS f ON f.id = x.function WHERE x.build = ?1 AND ({})",
        EntryColumns("x"), EntryColumns("y"), condition);
  };
  std::vector<Difference> differences;
  int64_t gone = 0;
  database_.ForEach(select("y.function IS NULL OR x.reason IS NOT y.reason" + moved), values,
                    [&](Values row) {
                      differences.push_back({EntryIn(row), EntryIn(row.subspan(kEntryColumns))});
                      gone += differences.back().after ? 0 : 1;
                    });
  const auto count = [&](const Build& build) -> int64_t {
    return database_.Query("SELECT count(*) AS n FROM results WHERE build = ?", {build.id})[0]["n"];
  };
  if (count(after) == count(before) - gone) return differences;
  database_.ForEach(select("y.function IS NULL"), {after.id, before.id},
                    [&](Values row) { differences.push_back({.after = EntryIn(row)}); });
  return differences;
}

bool Store::CanCompare(const Build& before, const Build& after, const Metric& metric) {
  return !database_
              .Query("SELECT 1 FROM results AS x JOIN results AS y USING (function) WHERE " +
                         BothHave(metric) + " LIMIT 1",
                     {before.id, after.id})
              .empty();
}

std::optional<double> Store::MeanRatio(const Build& before, const Build& after,
                                       const Metric& metric) {
  const nlohmann::json mean = database_.Query(
      std::format("SELECT avg(ln(1.0 * y.{0} / x.{0})) AS mean FROM results AS x JOIN results AS y "
                  "USING (function) WHERE {1}",
                  metric.name, BothHave(metric)),
      {before.id, after.id})[0]["mean"];
  return mean.is_null() ? std::nullopt : std::optional(std::exp(mean.get<double>()));
}

}  // namespace passgym::track
