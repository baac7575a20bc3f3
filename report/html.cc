#include "report/html.h"

#include <algorithm>
#include <format>

namespace passgym::report {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --page: #fff; --ink: #1f2328; --faint: #59636e;
  --line: #d8dee4; --tint: #f6f8fa; --link: #0969da; --mark: #dafbe1; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0d1117; --ink: #e6edf3; --faint: #9198a1; --line: #30363d; --tint: #161b22;
    --link: #58a6ff; --mark: #12361f; }
}
body { margin: 0 auto; padding: 24px 20px 64px; max-width: 1080px; background: var(--page);
  color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
h1 { margin: 0 0 4px; font-size: 26px; }
h2 { margin: 36px 0 6px; font-size: 19px; }
p { margin: 4px 0 12px; max-width: 80ch; color: var(--faint); }
a { color: var(--link); text-decoration: none; }
a:hover { text-decoration: underline; }
small { color: var(--faint); font-size: 13px; }
mark { margin: 0 -5px; padding: 2px 5px; border-radius: 4px; background: var(--mark);
  color: inherit; font-weight: 600; }
code, pre { margin: 0; font: 12.5px/1.5 ui-monospace, monospace; white-space: pre-wrap; }
svg { max-width: 100%; height: auto; vertical-align: middle; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 12px; border-bottom: 1px solid var(--line); text-align: left;
  vertical-align: baseline; white-space: nowrap; }
td code, td pre { display: block; min-width: 30ch; overflow-wrap: anywhere; }
tbody tr:hover { background: var(--tint); }
.number { text-align: right; }
th button { all: unset; cursor: pointer; color: var(--faint); font-size: 13px; font-weight: 600; }
th button:hover, th button:focus-visible { color: var(--link); }
th[aria-sort=ascending] button::after { content: " \25B2"; }
th[aria-sort=descending] button::after { content: " \25BC"; }
details { border-bottom: 1px solid var(--line); }
details[open] { padding-bottom: 20px; }
summary { padding: 6px 0; cursor: pointer; overflow-wrap: anywhere; }
.tall .scroll { max-height: min(70vh, 540px); }
.tall th { position: sticky; top: 0; background: var(--page); }
.beside { display: flex; gap: 28px; overflow-x: auto; scroll-margin-top: 48px; }
.beside pre { margin-top: 6px; white-space: pre; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 2px 24px; }
dt { color: var(--faint); }
dd { margin: 0; overflow-wrap: anywhere; }
)";

// Cells without a number come last, whichever the direction.
constexpr std::string_view kScript = R"(
for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = heading.closest("table").tBodies[0];
    const rows = [...body.rows].sort((first, second) => {
      const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
      const [x, y] = [a.dataset.number, b.dataset.number];
      if (x && y) return sign * (x - y);
      if (x || y) return x ? -1 : 1;
      return sign * a.textContent.localeCompare(b.textContent, "en", {numeric: true});
    });
    for (const row of rows) body.append(row);
  });
}
for (const link of document.querySelectorAll("a[href^='#']")) {
  const folded = document.getElementById(link.hash.slice(1))?.closest("details");
  if (folded) link.addEventListener("click", () => folded.open = true);
}
)";

}  // namespace

std::string EscapeHtml(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
      escaped += std::format("&#{};", static_cast<int>(c));
    } else if (static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t') {
      escaped += "&#xFFFD;";  // XML allows no control characters, even by number.
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string HtmlElement(std::string_view tag, std::string_view text) {
  return std::format("<{0}>{1}</{0}>", tag, EscapeHtml(text));
}

std::string HtmlTable(const std::vector<std::string>& headings, const std::vector<HtmlRow>& rows) {
  std::vector<std::string_view> classes;
  std::string html = "<div class=scroll><table>\n<thead><tr>";
  for (const std::string& heading : headings) {
    const bool has_numbers = std::ranges::any_of(
        rows, [&](const HtmlRow& row) { return row.at(classes.size()).number.has_value(); });
    classes.emplace_back(has_numbers ? " class=number" : "");
    html += std::format("<th{}>{}</th>", classes.back(),
                        heading.empty() ? "" : HtmlElement("button", heading));
  }
  html += "</tr></thead>\n<tbody>\n";
  for (const HtmlRow& row : rows) {
    html += "<tr>";
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string key =
          row[i].number ? std::format(R"( data-number="{:.9g}")", *row[i].number) : "";
      html += std::format("<td{}{}>{}</td>", classes.at(i), key, row[i].html);
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

std::string HtmlPage(std::string_view title, std::string_view body) {
  return std::format(R"(<!doctype html>
<html lang=en>
<head>
<meta charset=utf-8>
<meta name=viewport content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}
<script>{3}</script>
</body>
</html>
)",
                     EscapeHtml(title), kStyle, body, kScript);
}

}  // namespace passgym::report
