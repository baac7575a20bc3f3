// A page that needs no other file, follows the reader's light or dark theme, and has tables that
// sort.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace passgym::report {

// For the text of an element or of a quoted attribute, in HTML and in SVG.
std::string EscapeHtml(std::string_view text);

// Such as <p>text</p>. Escapes the text.
std::string HtmlElement(std::string_view tag, std::string_view text);

struct HtmlCell {
  std::string html;
  std::optional<double> number;  // To sort by, in place of the text. It aligns to the right.

  static HtmlCell Text(std::string_view text, std::optional<double> number = {}) {
    return {EscapeHtml(text), number};
  }
};

using HtmlRow = std::vector<HtmlCell>;

// A click on a heading sorts by that column. Escapes the headings.
std::string HtmlTable(const std::vector<std::string>& headings, const std::vector<HtmlRow>& rows);

// Escapes the title.
std::string HtmlPage(std::string_view title, std::string_view body);

}  // namespace passgym::report
