// Each candidate of a search as a line of JSON, for offline learning. docs/research.md has the
// keys.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "search/program_evaluator.h"

namespace passgym::search {

// Prices the whole plan if the search did not, which leaves the search as it was.
std::string TraceLine(const ProgramEvaluator& evaluator, std::string_view strategy, uint64_t seed,
                      const Request& request, const Evaluation& evaluation);

// Throws InputError unless it ends in .jsonl and can be written.
void CheckTracePath(const std::filesystem::path& path);

// The traces of many searches, in their order. Until Finish, the file's name ends in .partial.
class TraceFile {
 public:
  explicit TraceFile(const std::filesystem::path& path);

  void Add(size_t search, std::string trace);
  void Finish();

 private:
  std::filesystem::path path_;
  std::string partial_;
  std::ofstream file_;
  size_t next_ = 0;
  std::map<size_t, std::string> waiting_;
};

}  // namespace passgym::search
