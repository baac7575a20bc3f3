// What a long search has found out so far, in a file of the cache. The same search repeats its
// steps, so after a kill it takes their answers from here. Threads may share it.
#pragma once

#include <atomic>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "base/digest.h"

namespace passgym::search {

// It only saves time, so a cache that cannot be read or written is no error.
class Journal {
 public:
  // `search` stands for all that the answers depend on.
  explicit Journal(const base::Digest& search);

  // Of an earlier run.
  bool Has(const base::Digest& question) const { return earlier_.contains(question.Hex()); }
  std::optional<nlohmann::json> Recall(const base::Digest& question);
  bool has_recalled() const { return has_recalled_; }

  void Add(const base::Digest& question, const nlohmann::json& answer);

  // For a search that has come to its end.
  void Remove();

 private:
  std::filesystem::path path_;
  std::map<std::string, std::string> earlier_;
  std::atomic<bool> has_recalled_ = false;
  std::mutex mutex_;
  std::ofstream file_;
};

}  // namespace passgym::search
