// passgym track report: what stands out under one label, and how it came about.
#pragma once

#include <string>
#include <vector>

#include "report/plot.h"
#include "report/table.h"

namespace passgym::track {

struct Section {
  std::string key;  // For JSON and links.
  std::string title;
  std::string about;
  report::TextTable table;
  size_t found = 0;  // The table may have only the first of them.
  std::vector<report::Plot> plots;
};

// One function's code in each build, and before each of its regressions that is listed.
struct SideBySide {
  struct Column {
    std::string build;
    std::string label;
    std::string caption;  // Its figures, or why it has none.
    std::string assembly;
  };

  std::string anchor;
  std::string function;
  std::string file;
  std::vector<Column> columns;
};

struct Report {
  std::string label;
  std::string metric;
  std::vector<Section> sections;
  std::vector<SideBySide> assembly;  // Of the functions that the sections name.
  bool has_one_file = false;

  std::string ToText(bool with_assembly) const;
  nlohmann::ordered_json ToJson() const;
  std::string ToHtml() const;
};

}  // namespace passgym::track
