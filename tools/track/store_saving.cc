// The half of Store that writes.

#include <algorithm>
#include <format>
#include <map>

#include "base/digest.h"
#include "base/files.h"
#include "base/text.h"
#include "tools/track/names.h"
#include "tools/track/store.h"

namespace passgym::track {
namespace {

using Json = nlohmann::ordered_json;

// Files of one name may come from several projects. Only writers use this table, so it is no part
// of the format's version. A null origin may be any.
constexpr const char* kOrigins =
    "CREATE TABLE IF NOT EXISTS origins (label INTEGER REFERENCES labels, file TEXT, origin TEXT, "
    "PRIMARY KEY (label, file)) WITHOUT ROWID";

Json NullIfEmpty(const std::string& text) { return text.empty() ? Json() : Json(text); }

// A manifest's other sources go by its name, a colon, and their own.
std::filesystem::path PathOf(const std::string& file, const Store::Origin& origin) {
  const std::filesystem::path whole = origin.root / file;
  return std::filesystem::exists(whole) ? whole : origin.root / file.substr(0, file.find(": "));
}

}  // namespace

int64_t Store::Intern(std::string_view table, const Json& key, const Json& more) {
  std::vector<std::string> tests;
  std::vector<Json> values;
  for (const auto& [column, value] : key.items()) {
    tests.push_back(column + " = ?");
    values.push_back(value);
  }
  const auto found = database_.Query(
      std::format("SELECT id FROM {} WHERE {}", table, base::Join(tests, " AND ")), values);
  if (!found.empty()) return found.front()["id"];
  Json row = key;
  row.update(more);
  return database_.Insert(table, row);
}

std::set<std::string> Store::Save(const std::string& label, const Origin& origin,
                                  const std::vector<Batch>& batches) {
  std::set<std::string> kept;
  database_.Transact([&] {
    database_.Query(kOrigins);
    const int64_t id = Intern("labels", {{"name", label}});
    database_.Query(
        "UPDATE labels SET last_write = (SELECT max(last_write) + 1 FROM labels) WHERE id = ?",
        {id});
    std::set<int64_t> builds;
    for (const Batch& batch : batches) {
      const int64_t build = Save(id, batch.build);
      builds.insert(build);
      if (!Save(build, NameFor(id, origin, batch.file), batch)) kept.insert(batch.file);
    }
    for (const int64_t build : builds) RemoveGoneFiles(id, build, origin);
  });
  return kept;
}

int64_t Store::Save(int64_t label, const Build& build) {
  const int64_t id = Intern("builds", {{"label", label},
                                       {"compiler", build.compiler},
                                       {"variant", build.variant},
                                       {"flags", build.flags},
                                       {"target", build.target},
                                       {"cpu", build.cpu}});
  database_.Query("UPDATE builds SET (architecture, version, analyser) = (?, ?, ?) WHERE id = ?",
                  {build.architecture, build.version, build.analyser, id});
  return id;
}

// Where another project has the name under this label, or had it under any, it is the whole path.
std::string Store::NameFor(int64_t label, const Origin& origin, const std::string& file) {
  if (!std::filesystem::exists(PathOf(file, origin))) return file;  // A dataset's program.
  const std::string whole = origin.root / file;
  const bool is_taken =
      !database_
           .Query(
               "SELECT 1 FROM origins WHERE (label, file) = (?1, ?2) AND origin != ?3 "
               "UNION SELECT 1 FROM origins WHERE file = ?4",
               {label, file, NullIfEmpty(origin.id), whole})
           .empty();
  const std::string name = is_taken ? whole : file;
  database_.Query("INSERT OR IGNORE INTO origins VALUES (?, ?, ?)",
                  {label, name, NullIfEmpty(origin.id)});
  return name;
}

bool Store::Save(int64_t build, const std::string& file, const Batch& batch) {
  std::map<std::string, nlohmann::json> earlier;
  for (const nlohmann::json& row : database_.Query(
           "SELECT id, name, reason, bytes, seconds, timed_object, timed_how FROM functions "
           "CROSS JOIN results ON (build, function) = (?, id) WHERE file = ?",
           {build, file})) {
    if (row["name"] == kWholeFile || MatchesFunction(batch.patterns, row["name"]))
      earlier[row["name"]] = row;
  }
  const auto is_lost = [&](const std::pair<std::string, nlohmann::json>& old) {
    return std::ranges::any_of(batch.functions, [&](const auto& function) {
      const Entry& entry = function.first;
      if (entry.reason.empty() || (entry.function != old.first && entry.function != kWholeFile))
        return false;
      return old.second["reason"].is_null() ||
             (!old.second["bytes"].is_null() && !entry.figures.front());
    });
  };
  if (std::ranges::any_of(earlier, is_lost)) return false;

  for (const auto& [name, row] : earlier)
    database_.Query("DELETE FROM results WHERE (build, function) = (?, ?)", {build, row["id"]});
  for (const auto& [entry, listing] : batch.functions) {
    Json row = {{"build", build},
                {"function", Intern("functions", {{"file", file}, {"name", entry.function}})},
                {"reason", NullIfEmpty(entry.reason)},
                {"constants", NullIfEmpty(entry.constants)},
                {"timed_object", NullIfEmpty(entry.timed_object)},
                {"timed_how", NullIfEmpty(entry.timed_how)},
                {"listing", nullptr}};
    for (const Metric& metric : kMetrics) {
      const std::optional<double>& figure = entry.figures.at(metric.index());
      row[metric.name] = figure ? Json(*figure) : Json();
    }
    // A time holds for as long as the code is the same.
    if (const auto old = earlier.find(entry.function);
        old != earlier.end() && row["seconds"].is_null() && entry.reason.empty() &&
        old->second["timed_object"] == entry.timed_object) {
      row["seconds"] = old->second["seconds"];
      row["timed_how"] = old->second["timed_how"];
    }
    if (!listing.assembly.empty()) {
      const base::Digest digest = base::Digest::Of(batch.build.architecture).Then(listing.assembly);
      row["listing"] = Intern("listings", {{"digest", digest.Hex()}},
                              {{"opcodes", base::Join(listing.opcodes, " ")},
                               {"spellings", base::Join(listing.spellings, " ")},
                               {"assembly", listing.assembly}});
    }
    database_.Insert("results", row);
  }
  return true;
}

void Store::RemoveGoneFiles(int64_t label, int64_t build, const Origin& origin) {
  for (const nlohmann::json& row :
       database_.Query("SELECT DISTINCT f.file FROM results JOIN functions AS f ON f.id = function "
                       "LEFT JOIN origins AS o ON (o.label, o.file) = (?, f.file) "
                       "WHERE build = ? AND coalesce(origin = ?3, TRUE)",
                       {label, build, NullIfEmpty(origin.id)})) {
    const std::string file = row["file"];
    const std::filesystem::path path = PathOf(file, origin);
    const auto holds_it = [&](const std::string& directory) {
      return base::IsInside(path, directory);
    };
    // A dataset's program was never a file, nor was a header that went by its name alone.
    if (std::filesystem::exists(path) || file.find("://") != file.npos ||
        base::ExtensionOf(path).starts_with(".h") ||
        std::ranges::none_of(origin.directories, holds_it))
      continue;
    database_.Query(
        "DELETE FROM results WHERE build = ? AND function IN (SELECT id FROM functions WHERE file "
        "= ?)",
        {build, file});
  }
}

}  // namespace passgym::track
