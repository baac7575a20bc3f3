#include "report/csv.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <utility>

#include "base/text.h"

namespace passgym::report {
namespace {

bool NeedsGuard(std::string_view cell) { return cell.find_first_of("=+-@' \t\r") == 0; }

bool IsNumber(std::string_view cell) {
  double value = 0;
  const char* end = std::to_address(cell.end());
  return std::from_chars(std::to_address(cell.begin()), end, value).ptr == end &&
         std::isfinite(value);
}

std::string Encoded(std::string cell) {
  if (NeedsGuard(cell) && !IsNumber(cell)) cell.insert(0, "'");
  if (cell.find_first_of(",\"\r\n") == std::string::npos) return cell;
  return '"' + base::Join(base::Split(cell, '"'), "\"\"") + '"';
}

// Takes one cell off the front of `text`, up to the comma or the line end.
std::string TakeCell(std::string_view& text, const std::string& name, int& line) {
  std::string cell;
  while (text.starts_with(' ')) text.remove_prefix(1);
  for (bool is_first = true; text.starts_with('"'); is_first = false) {
    const size_t end = text.find('"', 1);
    if (end == text.npos)
      throw base::InputError(std::format("{}:{}: a quote is never closed", name, line));
    if (!is_first) cell += '"';
    cell += text.substr(1, end - 1);
    text.remove_prefix(end + 1);
  }
  line += static_cast<int>(std::ranges::count(cell, '\n'));
  const size_t end = std::min(text.find_first_of(",\r\n"), text.size());
  cell += text.substr(0, end);
  text.remove_prefix(end);
  return cell.starts_with('\'') && NeedsGuard(cell.substr(1, 1)) ? cell.substr(1) : cell;
}

}  // namespace

std::string CsvLine(const std::vector<std::string>& cells) {
  std::vector<std::string> encoded(cells.size());
  std::ranges::transform(cells, encoded.begin(), Encoded);
  return base::Join(encoded, ",") + "\n";
}

std::vector<CsvRow> ParseCsv(std::string_view text, const std::string& name) {
  std::vector<CsvRow> rows;
  for (int line = 1; !text.empty(); ++line) {
    CsvRow row{.line = line};
    row.cells.push_back(TakeCell(text, name, line));
    while (text.starts_with(',')) {
      text.remove_prefix(1);
      row.cells.push_back(TakeCell(text, name, line));
    }
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
    if (std::ranges::any_of(row.cells,
                            [](const auto& cell) { return !base::Trim(cell).empty(); })) {
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

}  // namespace passgym::report
