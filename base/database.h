// An SQLite file of ours, which says what it holds and in which version. Threads and processes may
// share one.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

namespace SQLite {
class Database;
class Statement;
}  // namespace SQLite

namespace passgym::base {

struct Schema {
  std::string_view description;  // Such as "a store of passgym bench strategies".
  int application_id = 0;
  // Entry i is the SQL that takes version i to version i + 1. Version 0 is an empty file.
  std::vector<std::string_view> upgrades;
};

class Database {
 public:
  enum Opening { kExisting, kCreateIfMissing };

  // An empty path is a database in memory. Throws InputError, and changes nothing, if the file has
  // another schema or a newer version.
  Database(const std::filesystem::path& path, const Schema& schema, Opening opening);
  ~Database();

  // Either all of `work` is stored or none, and no other writer comes between.
  void Transact(const std::function<void()>& work);

  // No writer changes what `work` reads.
  void Read(const std::function<void()>& work);

  // Binds `values` to the question marks. A row is an object by column name. Lists are bound as
  // JSON text.
  std::vector<nlohmann::json> Query(const std::string& sql,
                                    const std::vector<nlohmann::ordered_json>& values = {});

  // The same without holding the rows, which come by position.
  void ForEach(const std::string& sql, const std::vector<nlohmann::ordered_json>& values,
               const std::function<void(std::span<const nlohmann::json>)>& visit);

  // `table` and the keys of `row` go into the SQL as they are. Returns the row's id.
  int64_t Insert(std::string_view table, const nlohmann::ordered_json& row);

 private:
  // Throws unless this passgym can read the file.
  size_t Version(const Schema& schema);

  void Run(const std::string& sql, const std::vector<nlohmann::ordered_json>& values,
           const std::function<void(SQLite::Statement&)>& visit);

  // Names the file in SQLite's errors.
  void Guarded(const std::function<void()>& work);

  std::filesystem::path path_;
  std::recursive_mutex mutex_;
  std::unique_ptr<SQLite::Database> connection_;
  std::map<std::string, std::unique_ptr<SQLite::Statement>> prepared_;  // Those not in use.
};

// Whether it is an SQLite file, ours or not.
bool IsDatabase(const std::filesystem::path& path);

}  // namespace passgym::base
