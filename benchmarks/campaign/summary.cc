#include "benchmarks/campaign/summary.h"

#include <algorithm>
#include <format>

#include "base/text.h"

namespace passgym::campaign {
namespace {

std::string Tally(const std::map<std::string, int64_t>& counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [name, count] : counts) parts.push_back(std::format("{} ({})", name, count));
  return parts.empty() ? "none" : base::Join(parts, ", ");
}

}  // namespace

void Summary::Add(const Record& record) {
  const Assignment& assignment = record.assignment;
  if (!record.obstacle.empty()) {
    const bool is_plain = record.obstacle.starts_with("it ") || record.obstacle.starts_with("the ");
    ++obstacles_[is_plain ? record.obstacle.substr(0, record.obstacle.find(':'))
                          : "clang refuses it"];
    return;
  }
  Totals& totals = totals_[assignment.target];
  totals.programs.insert(assignment.program);
  for (const Trial& trial : record.trials) {
    ++totals.results[trial.result];
    if (!trial.Counts()) continue;
    ++compiles_;
    ++totals.counted;
    totals.alone += trial.members == 1 ? 1 : 0;
    ++cells_[{trial.decision, assignment.target}];
    ++by_source_[assignment.program.substr(0, assignment.program.find('/'))];
  }
  for (const Finding& finding : record.findings) findings_.emplace_back(assignment, finding);
}

bool Summary::HasWrongProgram() const {
  return std::ranges::any_of(findings_, [](const auto& found) { return found.second.is_wrong; });
}

size_t Summary::CellsBelowQuota() const {
  size_t below = 0;
  for (const plan::Decision* decision : scope_.decisions) {
    below += std::ranges::count_if(scope_.targets, [&](const Target* target) {
      return target->Has(*decision) && CountOf(decision, target) < scope_.quota;
    });
  }
  return below;
}

std::string Summary::ToText(bool every_cell) const {
  std::string text =
      std::format("{}\nCounted compiles: {}, from {}\nVisits passed over: {}\n",
                  ByTarget().ToText(), compiles_, Tally(by_source_), Tally(obstacles_));
  text += std::format("Cells below the quota of {}: {}\n", scope_.quota, CellsBelowQuota());
  if (const report::TextTable cells = ByDecision(every_cell); !cells.rows.empty()) {
    text += "\n" + cells.ToText();
  }
  std::set<std::string> crashes;
  for (const auto& [assignment, finding] : findings_) {
    if (!finding.is_wrong && crashes.insert(finding.symptom).second) {
      text += std::format("\nLLVM failed: {}\n", Headline(assignment, finding));
    }
  }
  for (const auto& [assignment, finding] : findings_) {
    if (!finding.is_wrong) continue;
    text += std::format("\nWRONG: {}\n{}\n", Headline(assignment, finding), finding.replay);
  }
  return HasWrongProgram() ? text : text + "\nNo wrong program.\n";
}

nlohmann::ordered_json Summary::ToJson() const {
  nlohmann::ordered_json json = {{"format_version", 1},
                                 {"compiles", compiles_},
                                 {"sources", by_source_},
                                 {"passed_over", obstacles_},
                                 {"targets", ByTarget().ToJson()},
                                 {"cells_below_quota", CellsBelowQuota()},
                                 {"decisions", ByDecision(true).ToJson()},
                                 {"wrong", nlohmann::json::array()},
                                 {"failed", nlohmann::json::array()}};
  for (const auto& [assignment, finding] : findings_) {
    json[finding.is_wrong ? "wrong" : "failed"].push_back(
        {{"program", assignment.program},
         {"target", assignment.target->name},
         {"level", plan::BaselineLevel(assignment.goal)},
         {"flags", assignment.setting},
         {"cause", finding.cause},
         {"symptom", finding.symptom},
         {"replay", finding.replay}});
  }
  return json;
}

int Summary::CountOf(const plan::Decision* decision, const Target* target) const {
  const auto cell = cells_.find({decision, target});
  return cell != cells_.end() ? cell->second : 0;
}

report::TextTable Summary::ByTarget() const {
  using enum Result;
  report::TextTable table{.headings = {"target", "programs", "counted", "alone", "unchanged",
                                       "repeated", "refused", "failed", "wrong"}};
  for (auto [target, totals] : totals_) {
    auto& row = table.rows.emplace_back();
    row = {{std::string(target->name)},
           report::CountCell(totals.programs.size()),
           report::CountCell(totals.counted),
           report::CountCell(totals.alone)};
    for (const Result result : {kUnchanged, kRepeated, kRefused, kFailed, kWrong}) {
      row.push_back(report::CountCell(totals.results[result]));
    }
  }
  return table;
}

report::TextTable Summary::ByDecision(bool every_cell) const {
  report::TextTable table{.headings = {"decision"}};
  for (const Target* target : scope_.targets) table.headings.emplace_back(target->name);
  for (const plan::Decision* decision : scope_.decisions) {
    std::vector<report::TextTable::Cell> row = {{std::string(decision->name)}};
    bool is_shown = every_cell;
    for (const Target* target : scope_.targets) {
      const int count = CountOf(decision, target);
      row.push_back(target->Has(*decision) ? report::CountCell(count) : report::TextTable::Cell());
      is_shown = is_shown || (target->Has(*decision) && count < scope_.quota);
    }
    if (is_shown) table.rows.push_back(std::move(row));
  }
  return table;
}

std::string Headline(const Assignment& assignment, const Finding& finding) {
  return std::format("{} on {} at {}{}{}: {}: {}", assignment.program, assignment.target->name,
                     plan::BaselineLevel(assignment.goal), assignment.setting.empty() ? "" : " ",
                     assignment.setting, finding.cause, finding.symptom);
}

}  // namespace passgym::campaign
