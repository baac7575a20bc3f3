#include "training/curve.h"

#include <cmath>
#include <format>
#include <map>

#include "base/files.h"
#include "report/csv.h"
#include "report/html.h"
#include "report/plot.h"

namespace passgym::training {
namespace {

constexpr int kFormatVersion = 1;

std::string Csv(std::span<const CurveRow> rows, const std::string& unit) {
  std::string text = report::CsvLine(
      {"format_version", "network", unit, "loss", "training_gain", "validation_gain"});
  for (const auto& [network, progress, loss, training, validation] : rows) {
    text += report::CsvLine({std::to_string(kFormatVersion), network, std::to_string(progress),
                             std::format("{:.6g}", loss), std::format("{:.6g}", training),
                             std::format("{:.6g}", validation)});
  }
  return text;
}

std::string Page(std::span<const CurveRow> rows, const std::string& unit) {
  std::map<std::string, report::Plot> plots;
  for (const CurveRow& row : rows) {
    const report::Plot empty{
        .title = "Saving: " + row.network,
        .x_label = unit,
        .y_suffix = "%",
        .lines = {{.name = "training", .style = 0}, {.name = "validation", .style = 1}}};
    std::vector<report::Plot::Line>& lines =
        plots.try_emplace(row.network, empty).first->second.lines;
    lines[0].points.push_back({static_cast<double>(row.progress), PercentSaved(row.training)});
    lines[1].points.push_back({static_cast<double>(row.progress), PercentSaved(row.validation)});
  }
  std::string body =
      report::HtmlElement("h1", "Learning curves") +
      report::HtmlElement(
          "p", "The policy keeps the weights with the best saving on validation programs.");
  for (const auto& [network, plot] : plots) body += plot.ToSvg();
  return report::HtmlPage("passgym train", body);
}

}  // namespace

void WriteCurves(const std::filesystem::path& folder, std::span<const CurveRow> rows,
                 const std::string& unit) {
  base::WriteFileAtomically(folder / "curves.csv", Csv(rows, unit));
  base::WriteFileAtomically(folder / "curves.html", Page(rows, unit));
}

double PercentSaved(double gain) { return -100 * std::expm1(-gain); }

}  // namespace passgym::training
