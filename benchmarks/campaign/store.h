// The visits that have ended, in an SQLite file. A kill loses only those under way.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "base/database.h"
#include "benchmarks/campaign/record.h"

namespace passgym::campaign {

class Store {
 public:
  // An empty path keeps nothing. Throws InputError if the file has other `conditions`, which are
  // options of the command.
  Store(const std::filesystem::path& path, const std::string& conditions);

  void Add(const Record& record);

  // In the order in which they were added, less the decisions that have left the table.
  void ForEach(const std::function<void(const Record&)>& visit);

  // How many different builds of the service the visits were made with.
  size_t Builds();

 private:
  base::Database database_;
  std::string build_;
};

}  // namespace passgym::campaign
