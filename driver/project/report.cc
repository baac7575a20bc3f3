#include "driver/project/report.h"

#include <cmath>
#include <format>

#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "base/text.h"
#include "plan/plan_json.h"
#include "report/html.h"

namespace passgym::driver {
namespace {

using Json = nlohmann::ordered_json;
using Cell = report::TextTable::Cell;
using Row = ProjectReport::Row;

constexpr int kFormatVersion = 1;

Json OrNull(const std::optional<double>& number) {
  return number && std::isfinite(*number) ? Json(*number) : Json();
}

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Cell Percent(const std::optional<double>& fraction) {
  if (!fraction) return {};
  if (std::isinf(*fraction)) return {"fails"};
  return {std::format("{:.1f}%", 100 * *fraction), fraction};
}

std::string BaselineName(const ProjectReport& report) {
  return std::format("clang {}{}", plan::BaselineLevel(report.objective->goal),
                     report.HasLinks() ? " -flto" : "");
}

report::TextTable KindsTable(const std::string& label, const service::BytesByKind& before,
                             const service::BytesByKind& after) {
  report::TextTable table{{"bytes of " + label, "stock", "passgym"}};
  const auto add = [&](const char* kind, auto figure) {
    table.rows.push_back({{kind},
                          report::CountCell(std::invoke(figure, before)),
                          report::CountCell(std::invoke(figure, after))});
  };
  add("code", &service::BytesByKind::code);
  add("constants", &service::BytesByKind::constants);
  add("data", &service::BytesByKind::data);
  add("unwind tables", &service::BytesByKind::unwind);
  if (after.gzipped) {
    add("gzipped", [](const service::BytesByKind& bytes) { return bytes.gzipped.value_or(0); });
  } else {
    add("flash", &service::BytesByKind::Size);
    add("RAM", &service::BytesByKind::Ram);
  }
  return table;
}

report::TextTable StockLtoTable(const ProjectReport& report) {
  report::TextTable table{{"linked file", "tuned file by file", "clang -Oz -flto"}};
  const auto cell = [&](double bytes) {
    return Cell{env::CostText(bytes, *report.objective), bytes};
  };
  for (const ProjectReport::StockLto& link : report.stock_lto)
    table.rows.push_back(
        {{link.label}, link.cost ? cell(*link.cost) : Cell(), cell(link.with_lto)});
  return table;
}

// Leaves out the columns that say nothing.
report::TextTable MemberTable(const ProjectReport& report) {
  const env::Objective& objective = *report.objective;
  const auto cost = [&](const std::optional<double>& value) {
    return value ? Cell{env::CostText(*value, objective), value} : Cell();
  };
  report::TextTable table{{"member", "part", "activity", BaselineName(report), "passgym", "gain",
                           "own best", "loss", "status"}};
  for (const Row& row : report.rows) {
    const auto gain = [&](const std::optional<double>& value) {
      if (!value || !row.baseline) return Cell();
      return Cell{env::GainText(*row.baseline, *value, objective),
                  *value > 0 ? *row.baseline / *value : 1};
    };
    table.rows.push_back({{row.member},
                          {row.part},
                          Percent(row.activity),
                          cost(row.baseline),
                          cost(row.cost),
                          gain(row.cost),
                          gain(row.own_best),
                          Percent(row.loss),
                          {row.status}});
  }
  table.DropEmptyColumns();
  return table;
}

}  // namespace

bool ProjectReport::HasLinks() const { return std::ranges::any_of(rows, &Row::is_link); }

Figure ProjectReport::Total() const {
  if (speedup) return {"", speedup->seconds.baseline, speedup->seconds.candidate};
  std::vector<Figure> figures;
  figures.reserve(rows.size());
  const bool has_links = HasLinks();
  for (const Row& row : rows) {
    if (row.is_link == has_links)
      figures.push_back({"", row.baseline.value_or(0), row.cost.value_or(0)});
  }
  return TotalOf(figures, *objective);
}

std::vector<report::TextTable> ProjectReport::Tables(size_t most_functions) const {
  std::vector<report::TextTable> tables = {MemberTable(*this)};
  for (const Row& row : rows) {
    if (!row.link || !row.link->bytes || !row.link->baseline_bytes) continue;
    tables.push_back(KindsTable(row.member, *row.link->baseline_bytes, *row.link->bytes));
    std::ranges::move(search::TablesOf(row.link->functions, most_functions),
                      std::back_inserter(tables));
  }
  if (!stock_lto.empty()) tables.push_back(StockLtoTable(*this));
  if (!shared || shared->effects.empty()) return tables;
  report::TextTable& table =
      tables.emplace_back(report::TextTable{{"in the shared setting", "more cost without it"}});
  for (const auto& [word, loss] : shared->effects) table.rows.push_back({{word}, Percent(loss)});
  return tables;
}

std::vector<std::string> ProjectReport::Summary() const {
  std::vector<std::string> lines;
  if (shared) {
    lines.push_back("shared opening: " + base::Join(shared->plan.opening, " "));
    if (!shared->plan.module().empty())
      lines.push_back("shared choices: " + plan::ChoicesText(shared->plan.module()));
    if (!shared->flags.empty())
      lines.push_back("shared flags: " + base::ShellCommand(shared->flags));
  }
  const Figure total = Total();
  const char* what = objective->goal == plan::Goal::kSize ? "all objects" : "geometric mean";
  if (HasLinks()) what = "all linked files";
  lines.push_back(std::format("{}: {} with {}, {} with passgym: {}",
                              speedup ? "the benchmark" : what,
                              env::CostText(total.baseline, *objective), BaselineName(*this),
                              env::CostText(total.cost, *objective),
                              env::GainText(total.baseline, total.cost, *objective)));
  if (speedup && speedup->low < speedup->high)
    lines.back() += std::format("; 95% interval {:.2f} to {:.2f}", speedup->low, speedup->high);
  if (!stock_lto.empty())
    lines.emplace_back(
        "to tune the links, add -flto -fuse-ld=lld to the flags that compile and link");
  if (reused > 0)
    lines.push_back(
        std::format("searched: {}; unchanged since an earlier run: {}", searched, reused));
  if (is_checked) {
    lines.emplace_back("checked: the project builds and passes its check");
  } else if (objective->IsTimed() && !speedup) {
    lines.emplace_back("checked: each program was run and compared with clang's");
  } else {
    lines.push_back(std::format("checked: no; {}give --check to run the project's tests",
                                is_built ? "it builds, but " : ""));
  }
  return lines;
}

std::string ProjectReport::ToJson() const {
  Json members = Json::array();
  for (const Row& row : rows) {
    members.push_back(
        {{"member", row.member},
         {"part", OrNull(row.part)},
         {"output", OrNull(row.output)},
         {"baseline", OrNull(row.baseline)},
         {"cost", OrNull(row.cost)},
         {"own_best", OrNull(row.own_best)},
         {"loss", OrNull(row.loss)},
         {"activity", OrNull(row.activity)},
         {"status", row.status},
         {"reason", OrNull(row.reason)},
         {"link", row.link ? Json{{"baseline_bytes", search::ToJson(row.link->baseline_bytes)},
                                  {"bytes", search::ToJson(row.link->bytes)},
                                  {"functions", search::ToJson(row.link->functions)}}
                           : Json()}});
  }
  Json with_lto = Json::array();
  for (const StockLto& link : stock_lto)
    with_lto.push_back(
        {{"output", link.label}, {"cost", OrNull(link.cost)}, {"with_lto", link.with_lto}});
  Json setting;
  if (shared) {
    setting = {{"passes", shared->passes},
               {"plan", plan::ToJson(shared->plan)},
               {"flags", shared->flags},
               {"effects", Json::array()}};
    for (const auto& [word, loss] : shared->effects)
      setting["effects"].push_back({{"name", word}, {"loss", OrNull(loss)}});
  }
  const Figure total = Total();
  const Json json = {{"format_version", kFormatVersion},
                     {"objective", objective->name},
                     {"baseline", total.baseline},
                     {"cost", total.cost},
                     {"speedup_interval", speedup ? Json{speedup->low, speedup->high} : Json()},
                     {"members", members},
                     {"shared", setting},
                     {"stock_lto", with_lto},
                     {"searched", searched},
                     {"reused", reused},
                     {"built", is_built},
                     {"checked", is_checked},
                     {"config", config},
                     {"report", page},
                     {"notes", notes}};
  return base::JsonText(json, 2);
}

std::string ProjectReport::ToHtml() const {
  std::string body;
  for (const std::string& line : Summary()) body += report::HtmlElement("p", line);
  for (const report::TextTable& table : Tables(SIZE_MAX)) body += table.ToHtml();
  for (const Row& row : rows) {
    if (!row.reason.empty())
      body += report::HtmlElement("h2", row.member) + report::HtmlElement("pre", row.reason);
  }
  if (!notes.empty()) body += report::HtmlElement("h2", "Notes");
  for (const std::string& note : notes) body += report::HtmlElement("p", note);
  return report::HtmlPage("passgym project tune", body);
}

}  // namespace passgym::driver
