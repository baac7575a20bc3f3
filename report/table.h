// A table that is written once, and shown on a terminal, in a page or as JSON.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

namespace passgym::report {

struct TextTable {
  struct Cell {
    std::string text;
    std::optional<double> number;  // To sort by, and for JSON.
    std::string anchor;            // The id in the page that it links to.
  };

  std::vector<std::string> headings;
  std::vector<std::vector<Cell>> rows;

  void DropColumn(std::string_view heading);
  void DropEmptyColumns();

  // Columns with numbers align to the right.
  std::string ToText() const;
  std::string ToHtml() const;

  // An object for each row. Its keys are the headings, with _ for spaces. An empty cell is null.
  nlohmann::ordered_json ToJson() const;
};

inline TextTable::Cell CountCell(std::integral auto count) {
  return {std::to_string(count), static_cast<double>(count)};
}

}  // namespace passgym::report
