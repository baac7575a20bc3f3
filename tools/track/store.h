// The history: for each label and build, the figures of each function.
#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/database.h"
#include "tools/track/build.h"
#include "tools/track/metrics.h"

namespace passgym::track {

struct Listing {
  std::vector<std::string> opcodes;
  std::vector<std::string> spellings;  // See FunctionListing.
  std::string assembly;
};

// One function in one build.
struct Entry {
  std::string file;
  std::string function;
  Figures figures;
  std::string reason;        // Why figures are missing that it should have.
  std::string constants;     // What its wrapper passes, such as "imm8=1".
  std::string timed_object;  // The digest of the code that was timed, or would have been.
  std::string timed_how;     // The processor, and a digest of the calls.
  int64_t function_id = 0;   // These two are set when it is read.
  int64_t listing_id = 0;
};

// What one build made of one file. It replaces what the label had of them, unless it fails where
// that did not.
struct Batch {
  Build build;
  std::string file;
  std::vector<std::string> patterns = {"*"};  // Only the functions that match are replaced.
  std::vector<std::pair<Entry, Listing>> functions;
};

struct Label {
  int64_t id = 0;
  std::string name;
  std::string recorded;    // When it was first, in UTC.
  int64_t last_write = 0;  // Higher for a label that was written to later.
};

class Store {
 public:
  // Throws InputError, and changes nothing, if the file is not such a store.
  Store(const std::filesystem::path& path, base::Database::Opening opening);

  // Where the names of a record's files start from.
  struct Origin {
    std::string id;  // The same for every checkout of a repository. Empty if unknown.
    std::filesystem::path root;
    std::vector<std::string> directories;  // Recorded whole, so what has gone from them is removed.
  };

  // All or nothing. Returns the files that kept their earlier records.
  std::set<std::string> Save(const std::string& label, const Origin& origin,
                             const std::vector<Batch>& batches);

  // Other jobs' records do not change what `work` reads.
  void Read(const std::function<void()>& work) { database_.Read(work); }

  std::vector<Label> Labels();  // The oldest first.

  // By its name, or by a git revision that it is the default label of. An empty name is the one
  // last written to. Throws InputError.
  Label FindLabel(const std::string& name);

  std::vector<Build> Builds(const Label& label);
  std::vector<Entry> Entries(const Build& build);
  Listing ListingOf(const Entry& entry);

  struct Difference {
    std::optional<Entry> before;
    std::optional<Entry> after;
  };

  // The functions that only one build has, whose reasons differ, or that have a figure
  // which moved by more than its share in `thresholds`.
  std::vector<Difference> Differences(const Build& before, const Build& after,
                                      const Figures& thresholds);

  // Whether any function has the figure in both.
  bool CanCompare(const Build& before, const Build& after, const Metric& metric);

  // The geometric mean of after over before, for the functions that have the figure in both.
  std::optional<double> MeanRatio(const Build& before, const Build& after, const Metric& metric);

 private:
  // The id of the row with these values, which is added with `more` if it is new.
  int64_t Intern(std::string_view table, const nlohmann::ordered_json& key,
                 const nlohmann::ordered_json& more = nlohmann::ordered_json::object());
  int64_t Save(int64_t label, const Build& build);
  std::string NameFor(int64_t label, const Origin& origin, const std::string& file);
  bool Save(int64_t build, const std::string& file, const Batch& batch);
  void RemoveGoneFiles(int64_t label, int64_t build, const Origin& origin);

  std::string name_;
  base::Database database_;
};

}  // namespace passgym::track
