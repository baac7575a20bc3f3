#include "tools/track/report.h"

#include <algorithm>
#include <format>

#include "base/text.h"
#include "report/html.h"

namespace passgym::track {
namespace {

report::TextTable ForPeople(const Report& report, report::TextTable table) {
  if (report.has_one_file) table.DropColumn("file");
  table.DropEmptyColumns();
  return table;
}

std::string Extent(const Section& section) {
  if (section.found == 0) return "None.";
  if (section.found == section.table.rows.size()) return "";
  return std::format("The first {} of {}; --top gives more.", section.table.rows.size(),
                     section.found);
}

std::string Heading(const Report& report, const SideBySide& code) {
  return report.has_one_file ? code.function : std::format("{} in {}", code.function, code.file);
}

std::string Heading(const Report& report, const SideBySide::Column& column) {
  return column.label == report.label ? column.build
                                      : std::format("{} at {}", column.build, column.label);
}

std::string AssemblyText(const Report& report, const SideBySide& code) {
  report::TextTable table;
  for (const SideBySide::Column& column : code.columns) {
    std::vector<std::string> lines = base::Split(column.assembly, '\n');
    lines.insert(lines.begin(), column.caption);
    table.rows.resize(std::max(table.rows.size(), lines.size()),
                      std::vector<report::TextTable::Cell>(code.columns.size()));
    for (size_t i = 0; i < lines.size(); ++i) table.rows[i][table.headings.size()].text = lines[i];
    table.headings.push_back(Heading(report, column));
  }
  return std::format("\n== {}\n{}\n", Heading(report, code), base::Trim(table.ToText()));
}

std::string AssemblyHtml(const Report& report, const SideBySide& code) {
  std::string html =
      std::format(R"(<details>{}<div class=beside id="{}">)",
                  report::HtmlElement("summary", Heading(report, code)), code.anchor);
  for (const SideBySide::Column& column : code.columns) {
    html += std::format("<div>{}<br>{}{}</div>", report::HtmlElement("b", Heading(report, column)),
                        report::HtmlElement("small", column.caption),
                        report::HtmlElement("pre", column.assembly));
  }
  return html + "</div></details>\n";
}

}  // namespace

std::string Report::ToText(bool with_assembly) const {
  std::string text = std::format("{}, by {}\n", label, metric);
  for (const Section& section : sections) {
    text += std::format("\n== {}\n{}\n", section.title, section.about);
    if (section.found > 0) text += ForPeople(*this, section.table).ToText();
    if (const std::string extent = Extent(section); !extent.empty()) text += extent + '\n';
  }
  for (const SideBySide& code : assembly) text += with_assembly ? AssemblyText(*this, code) : "";
  return text;
}

nlohmann::ordered_json Report::ToJson() const {
  nlohmann::ordered_json json = {{"label", label}, {"metric", metric}};
  for (const Section& section : sections) json[section.key] = section.table.ToJson();
  for (const Section& section : sections) json["found"][section.key] = section.found;
  report::TextTable table{{"function", "file", "build", "label", "assembly"}};
  for (const SideBySide& code : assembly) {
    for (const SideBySide::Column& column : code.columns)
      table.rows.push_back(
          {{code.function}, {code.file}, {column.build}, {column.label}, {column.assembly}});
  }
  json["assembly"] = table.ToJson();
  return json;
}

std::string Report::ToHtml() const {
  std::string contents;
  std::string body;
  for (const Section& section : sections) {
    contents += std::format(R"(<a href="#{}">{}</a> &middot; )", section.key,
                            report::EscapeHtml(section.title));
    body +=
        std::format("<section id={}>{}{}\n", section.key, report::HtmlElement("h2", section.title),
                    report::HtmlElement("p", section.about + " " + Extent(section)));
    for (const report::Plot& plot : section.plots) body += plot.ToSvg();
    if (section.found > 0)
      body += "<div class=tall>" + ForPeople(*this, section.table).ToHtml() + "</div>";
    body += "</section>\n";
  }
  body += "<section id=assembly><h2>Assembly</h2>\n";
  for (const SideBySide& code : assembly) body += AssemblyHtml(*this, code);
  return report::HtmlPage(
      std::format("passgym track: {}, by {}", label, metric),
      std::format(R"(<p>{}<a href="#assembly">Assembly</a></p>{}</section>)", contents, body));
}

}  // namespace passgym::track
