// Keeps runs, apart by their settings. It deletes no result: the runs of a program or a strategy
// that has changed are set aside, and count again if it changes back. Threads may share it.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/database.h"
#include "search/comparing/results.h"

namespace passgym::search {

class Store {
 public:
  using Revisions = std::map<std::string, std::string>;  // By name.

  // As for Database.
  Store(const std::filesystem::path& path, base::Database::Opening opening);

  // Says what Find and Add are about from now on. Returns notes on the stored runs that do not
  // count.
  std::vector<std::string> Begin(const Settings& settings, const Revisions& programs,
                                 const Revisions& strategies);

  // The stored run with the program, source, strategy, revision and seed of `like`.
  std::optional<Run> Find(const Run& like);

  // Takes the place of such a run that failed, but not of one that another process has finished.
  // Returns the one that stays.
  Run Add(const Run& run);

  // The runs that count, for each of the settings that have any. The last begun come first.
  std::vector<Results> Load();

  size_t CountSetAside();

 private:
  // Returns a note for each one whose earlier runs are set aside by this.
  std::vector<std::string> MakeCurrent(const std::string& kind, const std::string& column,
                                       const Revisions& revisions);

  std::string name_;
  base::Database database_;
  int64_t settings_ = 0;
};

}  // namespace passgym::search
