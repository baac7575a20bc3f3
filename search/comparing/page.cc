#include "search/comparing/page.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <set>
#include <utility>

#include "base/text.h"
#include "report/html.h"
#include "report/plot.h"
#include "search/comparing/record.h"
#include "search/comparing/table.h"

namespace passgym::search {
namespace {

constexpr int kCurvePoints = 200;  // Of a curve.
constexpr size_t kMostActionsShown = 30;
constexpr int kSmallPlotHeight = 280;

report::Plot Curves(const Settings& settings, const Comparison& comparison,
                    const std::map<std::string, Matches>& programs) {
  const Gain gain(settings);
  const bool in_seconds = !settings.budget;
  const double end = in_seconds ? *settings.time : *settings.budget;
  const int samples = in_seconds ? kCurvePoints : std::clamp(*settings.budget, 1, kCurvePoints);
  report::Plot plot{.title = gain.Title() + ", best so far",
                    .x_label = in_seconds ? "seconds of search" : "candidates tried",
                    .y_suffix = gain.suffix()};
  for (size_t i = 0; i < comparison.strategies.size() && !programs.empty(); ++i) {
    report::Plot::Line& line = plot.lines.emplace_back(comparison.strategies[i], "", i);
    double ratio = 1;
    line.points.push_back({0, gain.Of(ratio)});
    for (int sample = 1; sample <= samples; ++sample) {
      const double spent = end * sample / samples;
      double logs = 0;
      for (const auto& [name, matches] : programs) {
        logs += std::log(MeanRatioAt(matches, i, spent, in_seconds));
      }
      const double before =
          std::exchange(ratio, std::exp(logs / static_cast<double>(programs.size())));
      if (ratio == before && sample < samples) continue;
      const double previous = end * (sample - 1) / samples;
      if (line.points.back().x < previous) line.points.push_back({previous, gain.Of(before)});
      line.points.push_back({spent, gain.Of(ratio)});
    }
    line.note = gain.Text(ratio);
  }
  return plot;
}

report::Plot OverallCurves(const Settings& settings, const Comparison& comparison) {
  report::Plot plot = Curves(settings, comparison, comparison.programs);
  plot.title += std::format(" ({}, {}, {})", settings.objective,
                            base::Count(comparison.programs.size(), "program"),
                            base::Count(comparison.seeds, "seed"));
  return plot;
}

std::string StandingsSection(const Settings& settings, const Comparison& comparison) {
  const Gain gain(settings);
  const auto bounds = [&](const Standing& row) {
    return report::Interval{gain.Of(row.ratio_high.value_or(row.ratio)),
                            gain.Of(row.ratio_low.value_or(row.ratio))};
  };
  report::Interval scale{gain.Of(1), gain.Of(1)};
  for (const Standing& row : comparison.standings) {
    scale = {std::min(scale.low, bounds(row).low), std::max(scale.high, bounds(row).high)};
  }
  auto cells = StandingsCells(settings, comparison);
  std::vector<report::HtmlRow> rows;
  for (const Standing& row : comparison.standings) {
    const std::vector<std::string>& texts = cells[rows.size() + 1];
    const double value = gain.Of(row.ratio);
    rows.push_back(
        {report::HtmlCell::Text(texts[0]),
         {report::HtmlElement("b", texts[1]), value},
         report::HtmlCell::Text(texts[2], bounds(row).low),
         {report::IntervalSvg(value, bounds(row), scale, comparison.IndexOf(row.strategy)), value},
         report::HtmlCell::Text(texts[3], row.over_best),
         report::HtmlCell::Text(texts[4], row.over_best_low.value_or(1)),
         report::HtmlCell::Text(texts[5], row.evaluations),
         report::HtmlCell::Text(texts[6], row.seconds)});
  }
  cells[0].emplace(cells[0].begin() + 3);
  return "<h2>Standings</h2>\n" +
         report::HtmlElement(
             "p", gain.Title() +
                      ", as a geometric mean. Intervals come from resampling programs and seeds. "
                      "A strategy is clearly behind if the interval of its cost over the best "
                      "lies above zero. Evaluations and seconds are means for a run.") +
         report::HtmlTable(cells[0], rows);
}

std::string CurvesSection(const Settings& settings, const Comparison& comparison) {
  std::string html = "<h2>Best so far</h2>\n";
  if (env::FindObjective(settings.objective).IsTimed()) {
    html +=
        report::HtmlElement("p",
                            "These are the search's quick timings, whose best is partly luck. The "
                            "tables have the careful timings of the winners.");
  }
  return html + OverallCurves(settings, comparison).ToSvg();
}

report::HtmlCell CostCell(double cost, const Settings& settings) {
  return report::HtmlCell::Text(env::CostText(cost, env::FindObjective(settings.objective)), cost);
}

std::string ProgramsSection(const Settings& settings, const Comparison& comparison) {
  const Gain gain(settings);
  std::vector<std::string> headings = {"program", "baseline"};
  for (const Standing& standing : comparison.standings) headings.push_back(standing.strategy);
  std::vector<report::HtmlRow> rows;
  for (const auto& [name, matches] : comparison.programs) {
    report::HtmlRow row = {
        {std::format("<a href=\"#program-{}\">{}</a>", rows.size(), report::EscapeHtml(name))},
        CostCell(*matches[0][0]->baseline, settings)};
    std::vector<double> ratios;
    ratios.reserve(comparison.standings.size());
    for (const Standing& standing : comparison.standings) {
      ratios.push_back(MeanRatio(matches, comparison.IndexOf(standing.strategy)));
    }
    const auto [best, worst] = std::ranges::minmax(ratios);
    for (const double ratio : ratios) {
      row.push_back(
          {report::HtmlElement(ratio == best && best < worst ? "mark" : "span", gain.Text(ratio)),
           gain.Of(ratio)});
    }
    rows.push_back(std::move(row));
  }
  return "<h2>Programs</h2>\n" +
         report::HtmlElement("p",
                             std::format("The {} on each, as a geometric mean over seeds, with the "
                                         "best marked. Click a heading to sort.",
                                         gain.name())) +
         report::HtmlTable(headings, rows);
}

std::string ActionsText(std::vector<std::string> actions) {
  if (actions.size() > kMostActionsShown) {
    const size_t more = actions.size() - kMostActionsShown;
    actions.resize(kMostActionsShown);
    actions.push_back(std::format("and {} more", more));
  }
  return base::Join(actions, " ");
}

std::string RunsOf(const Matches& matches, const Settings& settings) {
  const Gain gain(settings);
  std::vector<report::HtmlRow> rows;
  std::set<std::string> notes;
  for (const Match& match : matches) {
    for (size_t i = 0; i < match.size(); ++i) {
      const Run& run = *match[i];
      const double ratio = MeanRatio({match}, i);
      notes.insert(run.notes.begin(), run.notes.end());
      rows.push_back({report::HtmlCell::Text(run.strategy),
                      report::HtmlCell::Text(std::to_string(run.seed), run.seed),
                      CostCell(*run.cost, settings),
                      report::HtmlCell::Text(gain.Text(ratio), gain.Of(ratio)),
                      report::HtmlCell::Text(std::to_string(run.evaluations), run.evaluations),
                      report::HtmlCell::Text(std::format("{:.2f}", run.seconds), run.seconds),
                      {report::HtmlElement("code", ActionsText(run.actions))}});
    }
  }
  std::ranges::stable_sort(rows, {}, [](const report::HtmlRow& row) { return -*row[3].number; });
  std::string html = report::HtmlElement(
      "p", matches[0][0]->checked ? "Each result was run and compared with the baseline."
                                  : "The program cannot be run, so its behaviour was not checked.");
  for (const std::string& note : notes) html += report::HtmlElement("p", "Note: " + note);
  return html +
         report::HtmlTable(
             {"strategy", "seed", "cost", gain.name(), "evaluations", "seconds", "pipeline"}, rows);
}

std::string RunsSection(const Settings& settings, const Comparison& comparison) {
  std::string html = "<h2>Runs</h2>\n";
  for (size_t index = 0; const auto& [name, matches] : comparison.programs) {
    report::Plot plot = Curves(settings, comparison, {{name, matches}});
    plot.height = kSmallPlotHeight;
    // A link to something inside <details> opens it.
    html += std::format(
        "<details>{}<div id=program-{} style=\"scroll-margin-top: 48px\">{}{}</div></details>\n",
        report::HtmlElement("summary", name), index++, plot.ToSvg(), RunsOf(matches, settings));
  }
  return html;
}

std::string FailuresSection(const Results& results) {
  std::string html;
  for (const std::string& note : FailureNotes(results))
    html += report::HtmlElement("pre", note) + "<br>\n";
  return html.empty() ? "" : "<h2>Failures</h2>\n" + html;
}

std::string SettingsSection(const Results& results) {
  std::set<std::string> cpus;
  for (const Run& run : results.runs) cpus.insert(run.cpu);
  Record settings = ToRecord(results.settings);
  settings["cpu"] = base::Join({cpus.begin(), cpus.end()}, "; ");
  std::string html = "<h2>Settings</h2>\n<dl>";
  for (const auto& [name, value] : settings.items()) {
    if (value.empty() || CellText(value).empty()) continue;
    html += report::HtmlElement("dt", name) + report::HtmlElement("dd", CellText(value));
  }
  return html + "</dl>";
}

}  // namespace

std::string ReportHtml(const Results& results) {
  const Settings& settings = results.settings;
  const Comparison comparison(results);
  std::string body =
      report::HtmlElement("p", Headline(settings, comparison) + ". " + Caveat(comparison));
  if (!comparison.programs.empty()) {
    for (const auto section : {StandingsSection, CurvesSection, ProgramsSection, RunsSection}) {
      body += section(settings, comparison);
    }
  }
  return report::HtmlPage("Search strategies compared",
                          body + FailuresSection(results) + SettingsSection(results));
}

std::string CurvesSvg(const Results& results) {
  return OverallCurves(results.settings, Comparison(results)).ToSvg();
}

}  // namespace passgym::search
