#include <algorithm>
#include <format>
#include <list>

#include "tools/track/sections.h"

namespace passgym::track {
namespace {

// A build through the labels. Its level is the chained mean ratio, so that functions may come and
// go.
struct Lineage {
  size_t line = 0;
  double level = 100;
};

// Those up to the report's own.
std::vector<Label> RecentLabels(Survey& survey) {
  std::vector<Label> labels = survey.store.Labels();
  std::erase_if(labels, [&](const Label& label) { return label.id > survey.label.id; });
  const size_t kept = std::clamp<size_t>(survey.options.labels, 1, labels.size());
  return {labels.end() - static_cast<ptrdiff_t>(kept), labels.end()};
}

class History {
 public:
  explicit History(Survey& survey)
      : survey_(survey),
        section_{
            "history",
            "History",
            std::format("Each label against the one before. The level is the geometric mean of "
                        "{} over the functions in both, chained from 100.",
                        survey.metric->name),
            {{"label", "recorded", "build", "level", "regressions", "improvements"}}},
        plot_{.title = std::format("Level of {}", survey.metric->name), .height = 300} {}

  std::vector<Section> Sections() {
    const std::vector<Label> labels = RecentLabels(survey_);
    for (size_t i = 0; i < labels.size(); ++i) {
      diffs_.push_back(
          i == 0 ? Diff{.after = labels[0]}
                 : CompareLabels(survey_.store, labels[i - 1], labels[i], survey_.options.diff));
      plot_.x_names.push_back(labels[i].name);
      for (const Build& build : survey_.store.Builds(labels[i])) Follow(build, diffs_.back());
    }
    section_.found = section_.table.rows.size();
    std::erase_if(plot_.lines,
                  [](const report::Plot::Line& line) { return line.points.size() < 2; });
    if (!plot_.lines.empty()) section_.plots.push_back(plot_);
    return {section_, Regressions()};
  }

 private:
  void Follow(const Build& build, const Diff& diff) {
    const auto pair =
        std::ranges::find(diff.pairs, build.id, [](auto& each) { return each.second.id; });
    std::vector<report::TextTable::Cell>& row = section_.table.rows.emplace_back(6);
    row[0] = {diff.after.name};
    row[1] = {diff.after.recorded};
    row[2] = {build.name};
    std::optional<double> ratio;
    if (pair != diff.pairs.end()) {
      const Build& before = pair->first;
      if (survey_.metric->Compares(before, build))
        ratio = survey_.store.MeanRatio(before, build, *survey_.metric);
      const auto count = [&](Change::Kind first, Change::Kind last) {
        return report::CountCell(std::ranges::count_if(diff.changes, [&](const Change& change) {
          return &diff.pairs[change.pair] == &*pair && change.kind >= first && change.kind <= last;
        }));
      };
      row[4] = count(Change::kBroken, Change::kWorse);
      row[5] = count(Change::kBetter, Change::kFixed);
    }
    Lineage& lineage = lineages_[build.id] =
        ratio ? lineages_[pair->first.id] : Lineage{plot_.lines.size()};
    if (!ratio)
      plot_.lines.push_back(
          {.style = styles_.try_emplace(build.name, styles_.size()).first->second});
    lineage.level *= ratio.value_or(1);
    plot_.lines[lineage.line].name = build.name;
    plot_.lines[lineage.line].points.push_back(
        {static_cast<double>(plot_.x_names.size() - 1), lineage.level});
    if (ratio || pair == diff.pairs.end())
      row[3] = {std::format("{:.1f}", lineage.level), lineage.level};
  }

  std::vector<report::TextTable::Cell> Row(const Diff& diff, const Change& change,
                                           const Metric* metric) {
    std::vector<report::TextTable::Cell> row = {{diff.after.name},
                                                survey_.Link(diff, change),
                                                {change.entry().file},
                                                {diff.PairName(change.pair)}};
    if (metric != nullptr) {
      row.insert(row.end(), {{std::string(metric->name)},
                             metric->Cell(change.before->figures.at(metric->index())),
                             metric->Cell(change.after->figures.at(metric->index())),
                             RatioCell(change.RatioOf(*metric))});
    }
    row.resize(8);
    row.push_back({change.entry().reason});
    return row;
  }

  Section Regressions() {
    Section section{
        "regressions",
        "Regressions",
        "What diff finds between each label and the one before, the latest first.",
        {{"label", "function", "file", "build", "metric", "before", "after", "ratio", "reason"}}};
    std::vector<Survey::Finding> findings;
    for (const Diff& diff : diffs_) {
      for (const Change& change : diff.changes) {
        if (!change.IsRegression() || !survey_.IsListed(change.entry())) continue;
        const bool is_shown = std::ranges::count(change.moved, survey_.metric) > 0 &&
                              change.RatioOf(*survey_.metric) > 1;
        const Metric* metric = is_shown ? survey_.metric : change.Telling();
        // Within a label, what broke comes first.
        const double badness = metric != nullptr ? 1 - 1 / change.RatioOf(*metric) : 1;
        findings.push_back({2 * static_cast<double>(diff.after.id) + badness,
                            [&, metric] { return Row(diff, change, metric); }});
      }
    }
    survey_.Fill(section, std::move(findings));
    return section;
  }

  Survey& survey_;
  Section section_;
  report::Plot plot_;
  std::list<Diff> diffs_;
  std::map<int64_t, Lineage> lineages_;  // By build.
  std::map<std::string, size_t> styles_;
};

}  // namespace

std::vector<Section> HistorySections(Survey& survey) { return History(survey).Sections(); }

}  // namespace passgym::track
