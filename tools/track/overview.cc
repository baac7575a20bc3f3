#include <format>

#include "base/text.h"
#include "service/api/timing.h"
#include "tools/track/sections.h"

namespace passgym::track {

Section BuildsSection(Survey& survey) {
  Section section{"builds",
                  "Builds",
                  std::format("The mean is the geometric mean of {}.", survey.metric->name),
                  {{"build", "version", "model", "functions", "failed", "bytes", "mean"}},
                  survey.builds.size()};
  for (size_t i = 0; i < survey.builds.size(); ++i) {
    size_t functions = 0;
    size_t failed = 0;
    double bytes = 0;
    std::vector<double> figures;
    for (const auto& [id, function] : survey.functions) {
      const std::optional<Entry>& entry = function.entries[i];
      if (!entry) continue;
      ++functions;
      failed += entry->reason.empty() ? 0 : 1;
      bytes += entry->figures.front().value_or(0);
      if (const std::optional<double> figure = survey.Figure(function, i))
        figures.push_back(*figure);
    }
    const Build& build = survey.builds[i];
    section.table.rows.push_back({{build.name},
                                  {build.version},
                                  {build.cpu},
                                  report::CountCell(functions),
                                  report::CountCell(failed),
                                  kMetrics.front().Cell(bytes),
                                  figures.empty()
                                      ? report::TextTable::Cell()
                                      : survey.metric->Cell(service::GeometricMean(figures))});
  }
  return section;
}

Section ExpensiveSection(Survey& survey) {
  Section section{"expensive",
                  "The most expensive functions",
                  std::format("Each in the build where it takes the most {}.", survey.metric->name),
                  {{"function", "file", "build"}}};
  base::Append(section.table.headings, base::Names(kMetrics));
  std::vector<Survey::Finding> findings;
  for (const auto& [id, function] : survey.functions) {
    size_t worst = 0;
    for (size_t i = 0; i < survey.builds.size(); ++i) {
      if (!function.entries[worst] || survey.Figure(function, i) > survey.Figure(function, worst))
        worst = i;
    }
    const Entry& entry = *function.entries[worst];
    if (!function.is_listed || !entry.figures.front()) continue;
    findings.push_back({survey.Figure(function, worst).value_or(0), [&survey, &entry, worst] {
                          std::vector<report::TextTable::Cell> row = {
                              survey.Link(entry), {entry.file}, {survey.builds[worst].name}};
                          for (const Metric& metric : kMetrics)
                            row.push_back(metric.Cell(entry.figures.at(metric.index())));
                          return row;
                        }});
  }
  survey.Fill(section, std::move(findings));
  return section;
}

Section FailuresSection(Survey& survey) {
  Section section{"failures",
                  "Failures",
                  "Functions that could not be compiled, analysed or run.",
                  {{"function", "file", "build", "reason"}}};
  std::vector<Survey::Finding> findings;
  for (const auto& [id, function] : survey.functions) {
    for (size_t i = 0; i < survey.builds.size() && function.is_listed; ++i) {
      const std::optional<Entry>& entry = function.entries[i];
      if (!entry || entry->reason.empty()) continue;
      findings.push_back(
          {0, [&survey, &entry, i]() -> std::vector<report::TextTable::Cell> {
             return {survey.Link(*entry), {entry->file}, {survey.builds[i].name}, {entry->reason}};
           }});
    }
  }
  survey.Fill(section, std::move(findings));
  return section;
}

}  // namespace passgym::track
