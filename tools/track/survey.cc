#include "tools/track/survey.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "base/text.h"
#include "tools/track/names.h"
#include "tools/track/sections.h"

namespace passgym::track {

const Entry& Survey::Function::any() const {
  return **std::ranges::find_if(entries, [](const auto& entry) { return entry.has_value(); });
}

Survey::Survey(Store& store, const ReportOptions& options)
    : store(store),
      options(options),
      label(store.FindLabel(options.label)),
      builds(store.Builds(label)) {
  for (size_t build = 0; build < builds.size(); ++build) {
    for (Entry& entry : store.Entries(builds[build])) {
      Function& function = functions[entry.function_id];
      function.is_listed = IsListed(entry);
      function.entries.resize(builds.size());
      function.entries[build] = std::move(entry);
    }
  }
  const auto all = std::views::values(functions);
  if (!options.patterns.empty() && std::ranges::none_of(all, &Function::is_listed))
    throw base::InputError(std::format("{} has no function like {}", label.name,
                                       base::ShellCommand(options.patterns)));
  metric = &FindMetric(options.metric.empty() ? "cycles" : options.metric);
  const bool is_known = std::ranges::any_of(all, [&](const Function& function) {
    return std::ranges::any_of(std::views::iota(size_t{0}, builds.size()),
                               [&](size_t build) { return Figure(function, build).has_value(); });
  });
  if (is_known) return;
  if (!options.metric.empty())
    throw base::InputError(std::format("no function in {} has {}", label.name, metric->name));
  metric = &FindMetric("bytes");
}

bool Survey::IsListed(const Entry& entry) const {
  return options.patterns.empty() || MatchesFunction(options.patterns, entry.function);
}

std::optional<double> Survey::Figure(const Function& function, size_t build) const {
  const std::optional<Entry>& entry = function.entries[build];
  const std::optional<double> figure = entry ? entry->figures.at(metric->index()) : std::nullopt;
  return figure > 0 ? figure : std::nullopt;
}

report::TextTable::Cell Survey::Link(const Entry& entry) {
  const std::string anchor = std::format("f{}", entry.function_id);
  wanted_.try_emplace(entry.function_id, anchor, entry.function, entry.file);
  return {.text = entry.function, .anchor = anchor};
}

report::TextTable::Cell Survey::Link(const Diff& diff, const Change& change) {
  report::TextTable::Cell cell = Link(change.entry());
  std::vector<SideBySide::Column>& columns = wanted_[change.entry().function_id].columns;
  const auto& [from, to] = diff.pairs[change.pair];
  if (change.before) columns.push_back(ColumnOf(*change.before, from, diff.before));
  if (diff.after.id != label.id) columns.push_back(ColumnOf(*change.after, to, diff.after));
  return cell;
}

void Survey::Fill(Section& section, std::vector<Finding> findings) const {
  std::ranges::stable_sort(findings, std::greater(), &Finding::weight);
  section.found = findings.size();
  for (const Finding& finding : findings | std::views::take(std::min(options.top, findings.size())))
    section.table.rows.push_back(finding.row());
}

SideBySide::Column Survey::ColumnOf(const Entry& entry, const Build& build,
                                    const Label& from) const {
  std::vector<std::string> parts;
  for (const Metric* shown : std::set{&FindMetric("bytes"), metric}) {
    if (const auto figure = entry.figures.at(shown->index()))
      parts.push_back(std::format("{} {}", shown->Text(*figure), shown->name));
  }
  for (const std::string& more : {entry.constants, entry.reason}) {
    if (!more.empty()) parts.push_back(more);
  }
  return {build.name, from.name, base::Join(parts, ", "), store.ListingOf(entry).assembly};
}

std::vector<SideBySide> Survey::Assembly() const {
  std::vector<SideBySide> all;
  for (const auto& [id, earlier] : wanted_) {
    SideBySide& code = all.emplace_back(earlier.anchor, earlier.function, earlier.file);
    for (size_t build = 0; build < builds.size() && functions.contains(id); ++build) {
      if (const std::optional<Entry>& entry = functions.at(id).entries[build])
        code.columns.push_back(ColumnOf(*entry, builds[build], label));
    }
    for (const SideBySide::Column& column : earlier.columns) {
      if (std::ranges::none_of(code.columns, [&](const SideBySide::Column& shown) {
            return shown.build == column.build && shown.label == column.label;
          }))
        code.columns.push_back(column);
    }
  }
  std::ranges::stable_sort(all, {}, &SideBySide::function);
  return all;
}

Report MakeReport(Store& store, const ReportOptions& options) {
  if (!(options.factor >= 1)) throw base::InputError("--factor must be at least 1");
  Survey survey(store, options);
  Report report{.label = survey.label.name, .metric = std::string(survey.metric->name)};
  report.sections.push_back(BuildsSection(survey));
  std::ranges::move(HistorySections(survey), std::back_inserter(report.sections));
  for (const auto section :
       {CompilersSection, ArchitecturesSection, ExpensiveSection, FailuresSection})
    report.sections.push_back(section(survey));
  report.assembly = survey.Assembly();
  std::set<std::string> files;
  for (const auto& [id, function] : survey.functions) files.insert(function.any().file);
  report.has_one_file = files.size() == 1;
  return report;
}

}  // namespace passgym::track
