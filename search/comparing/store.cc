#include "search/comparing/store.h"

#include <format>

#include "base/text.h"
#include "search/comparing/record.h"

namespace passgym::search {
namespace {

constexpr int kApplicationId = 0x50475354;  // "PGST"

constexpr std::string_view kVersion1 = R"(
CREATE TABLE settings (
  id INTEGER PRIMARY KEY, last_begun INTEGER DEFAULT 0,
  objective TEXT, budget INTEGER, time REAL, flags TEXT, action_set TEXT, plugins TEXT,
  specialize INTEGER, fast_math TEXT, tolerance REAL, timeout REAL, memory_mb INTEGER,
  cache_mb INTEGER, max_growth REAL, llvm TEXT, clang TEXT, passgym TEXT, machine TEXT);
CREATE TABLE runs (
  settings INTEGER REFERENCES settings, program TEXT, strategy TEXT, seed INTEGER,
  baseline REAL, cost REAL, saving REAL, evaluations INTEGER, seconds REAL, checked INTEGER,
  error TEXT, cpu TEXT, source TEXT, revision TEXT, notes TEXT, actions TEXT, curve TEXT,
  passes TEXT, opt_args TEXT, codegen_args TEXT,
  UNIQUE (settings, program, strategy, seed, source, revision));
CREATE TABLE revisions (
  settings INTEGER REFERENCES settings, kind TEXT, name TEXT, revision TEXT,
  PRIMARY KEY (settings, kind, name));
CREATE VIEW current_runs AS SELECT runs.* FROM runs
  JOIN revisions AS p ON (p.settings, p.kind, p.name, p.revision) =
                         (runs.settings, 'program', runs.program, runs.source)
  JOIN revisions AS s ON (s.settings, s.kind, s.name, s.revision) =
                         (runs.settings, 'strategy', runs.strategy, runs.revision);
)";

constexpr const char* kSameRun =
    " FROM runs WHERE (settings, program, strategy, seed, source, revision) = (?, ?, ?, ?, ?, ?)";

std::vector<Record> KeyOf(int64_t settings, const Run& run) {
  return {settings, run.program, run.strategy, run.seed, run.source, run.revision};
}

size_t CountRows(base::Database& database, const std::string& rows,
                 const std::vector<Record>& values = {}) {
  return database.Query("SELECT count(*) AS n FROM " + rows, values).front()["n"];
}

}  // namespace

Store::Store(const std::filesystem::path& path, base::Database::Opening opening)
    : name_(path),
      database_(path, {"a store of passgym bench strategies", kApplicationId, {kVersion1}},
                opening) {}

std::vector<std::string> Store::Begin(const Settings& settings, const Revisions& programs,
                                      const Revisions& strategies) {
  std::vector<std::string> notes;
  database_.Transact([&] {
    settings_ = 0;
    for (const nlohmann::json& row : database_.Query("SELECT * FROM settings ORDER BY id")) {
      const int64_t id = row["id"];
      const std::string differences = Differences(SettingsFrom(row, name_), settings);
      if (differences.empty()) {
        settings_ = id;
      } else if (const size_t runs = CountRows(database_, "runs WHERE settings = ?", {id})) {
        notes.push_back(std::format("{}: leaving aside {} with {}", name_,
                                    base::Count(runs, "stored run"), differences));
      }
    }
    if (settings_ == 0) settings_ = database_.Insert("settings", ToRecord(settings));
    database_.Query(
        "UPDATE settings SET last_begun = (SELECT max(last_begun) + 1 FROM settings) WHERE id = ?",
        {settings_});
    base::Append(notes, MakeCurrent("program", "source", programs));
    base::Append(notes, MakeCurrent("strategy", "revision", strategies));
  });
  return notes;
}

std::vector<std::string> Store::MakeCurrent(const std::string& kind, const std::string& column,
                                            const Revisions& revisions) {
  const std::string outdated = std::format(
      "current_runs WHERE settings = ? AND {} = ? AND {} != ? AND error = ''", kind, column);
  std::vector<std::string> notes;
  for (const auto& [name, revision] : revisions) {
    if (const size_t runs = CountRows(database_, outdated, {settings_, name, revision})) {
      notes.push_back(std::format("{} has changed: leaving aside {} of it", name,
                                  base::Count(runs, "stored run")));
    }
    database_.Query("REPLACE INTO revisions VALUES (?, ?, ?, ?)",
                    {settings_, kind, name, revision});
  }
  return notes;
}

std::optional<Run> Store::Find(const Run& like) {
  const auto rows = database_.Query(std::string("SELECT *") + kSameRun, KeyOf(settings_, like));
  return rows.empty() ? std::nullopt : std::optional(RunFrom(rows.front(), name_));
}

Run Store::Add(const Run& run) {
  Record row = ToRecord(run);
  row["settings"] = settings_;
  std::optional<Run> earlier;
  database_.Transact([&] {
    database_.Query(std::format("DELETE{} AND error != ''", kSameRun), KeyOf(settings_, run));
    earlier = Find(run);
    if (!earlier) database_.Insert("runs", row);
  });
  return earlier.value_or(run);
}

std::vector<Results> Store::Load() {
  std::vector<Results> all;
  for (const auto& settings : database_.Query("SELECT * FROM settings ORDER BY last_begun DESC")) {
    Results results{.settings = SettingsFrom(settings, name_)};
    for (const nlohmann::json& row : database_.Query(
             "SELECT * FROM current_runs WHERE settings = ? ORDER BY program, strategy, seed",
             {settings["id"].get<int64_t>()})) {
      results.runs.push_back(RunFrom(row, name_));
    }
    if (!results.runs.empty()) all.push_back(std::move(results));
  }
  return all;
}

size_t Store::CountSetAside() {
  return database_
      .Query(
          "SELECT (SELECT count(*) FROM runs WHERE error = '') - "
          "(SELECT count(*) FROM current_runs WHERE error = '') AS n")
      .front()["n"];
}

}  // namespace passgym::search
