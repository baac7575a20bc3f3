// Comma-separated values, as in RFC 4180.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace passgym::report {

// With its line end. A cell that a spreadsheet would take for a formula, or that starts with a
// space, gets a ' in front. A negative number does not.
std::string CsvLine(const std::vector<std::string>& cells);

struct CsvRow {
  int line = 0;  // Where it starts.
  std::vector<std::string> cells;
};

// The reverse. Leaves out rows whose cells are all blank. Throws InputError, which starts with
// `name`.
std::vector<CsvRow> ParseCsv(std::string_view text, const std::string& name);

}  // namespace passgym::report
