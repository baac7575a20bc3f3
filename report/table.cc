#include "report/table.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "base/text.h"
#include "report/html.h"

namespace passgym::report {

void TextTable::DropColumn(std::string_view heading) {
  const auto column = std::ranges::find(headings, heading) - headings.begin();
  if (column == std::ssize(headings)) return;
  headings.erase(headings.begin() + column);
  for (auto& row : rows) row.erase(row.begin() + column);
}

void TextTable::DropEmptyColumns() {
  for (size_t column = headings.size(); column-- > 0;) {
    if (std::ranges::all_of(rows, [&](const auto& row) { return row[column].text.empty(); }))
      DropColumn(std::string(headings[column]));
  }
}

std::string TextTable::ToText() const {
  std::vector<std::vector<std::string>> lines = {headings};
  std::vector<bool> to_the_left(headings.size(), true);
  for (const std::vector<Cell>& row : rows) {
    std::vector<std::string>& line = lines.emplace_back();
    for (const Cell& cell : row) {
      if (cell.number) to_the_left[line.size()] = false;
      line.push_back(cell.text);
    }
  }
  return base::InColumns(lines, to_the_left);
}

std::string TextTable::ToHtml() const {
  std::vector<HtmlRow> lines;
  for (const std::vector<Cell>& row : rows) {
    HtmlRow& line = lines.emplace_back();
    for (const Cell& cell : row) {
      std::string& html = line.emplace_back(HtmlCell::Text(cell.text, cell.number)).html;
      if (!cell.anchor.empty())
        html = std::format(R"(<a href="#{}">{}</a>)", EscapeHtml(cell.anchor), html);
    }
  }
  return HtmlTable(headings, lines);
}

nlohmann::ordered_json TextTable::ToJson() const {
  std::vector<std::string> keys = headings;
  for (std::string& key : keys) std::ranges::replace(key, ' ', '_');
  auto objects = nlohmann::ordered_json::array();
  for (const std::vector<Cell>& row : rows) {
    nlohmann::ordered_json& object = objects.emplace_back();
    for (size_t column = 0; const Cell& cell : row) {
      nlohmann::ordered_json& value = object[keys[column++]];
      if (cell.number && std::fmod(*cell.number, 1) == 0) {
        value = std::llround(*cell.number);
      } else if (cell.number) {
        value = *cell.number;
      } else if (!cell.text.empty()) {
        value = cell.text;
      }
    }
  }
  return objects;
}

}  // namespace passgym::report
