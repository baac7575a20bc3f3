// The functions of one label across its builds, for the sections of a report to draw on.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/track/diff.h"
#include "tools/track/report.h"

namespace passgym::track {

struct ReportOptions {
  std::string label;                  // If empty, the latest.
  std::string metric;                 // If empty, cycles, or bytes where nothing has cycles.
  std::vector<std::string> patterns;  // The functions to list. What is typical comes from all.
  size_t top = 10;                    // Rows in each table of functions.
  size_t labels = 20;                 // In the history.
  double factor = 1.5;                // That counts as much worse, or as unusual.
  DiffOptions diff;
};

// Throws InputError.
Report MakeReport(Store& store, const ReportOptions& options);

class Survey {
 public:
  struct Function {
    std::vector<std::optional<Entry>> entries;  // By build.
    bool is_listed = false;

    const Entry& any() const;
  };

  // A row that is written only if it makes the top.
  struct Finding {
    double weight = 0;
    std::function<std::vector<report::TextTable::Cell>()> row;
  };

  Survey(Store& store, const ReportOptions& options);

  bool IsListed(const Entry& entry) const;
  std::optional<double> Figure(const Function& function, size_t build) const;

  // Each notes that the function's assembly is wanted.
  report::TextTable::Cell Link(const Entry& entry);
  report::TextTable::Cell Link(const Diff& diff, const Change& change);

  // The heaviest first.
  void Fill(Section& section, std::vector<Finding> findings) const;

  std::vector<SideBySide> Assembly() const;

  Store& store;
  const ReportOptions& options;
  const Label label;
  const std::vector<Build> builds;
  std::map<int64_t, Function> functions;
  const Metric* metric = nullptr;

 private:
  SideBySide::Column ColumnOf(const Entry& entry, const Build& build, const Label& from) const;

  std::map<int64_t, SideBySide> wanted_;
};

}  // namespace passgym::track
