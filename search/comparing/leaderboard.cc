#include "search/comparing/leaderboard.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "base/text.h"
#include "report/html.h"
#include "search/comparing/result_files.h"
#include "search/comparing/table.h"

namespace passgym::search {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

struct Entry {
  Standing standing;
  std::string file;
  size_t seeds;
};

// What results must share for their gains to mean the same.
struct Contest {
  std::string objective;
  Strings flags;
  std::string fast_math;
  std::optional<double> tolerance;
  bool specialize;
  Strings plugins;
  std::set<std::string> programs;

  auto operator<=>(const Contest&) const = default;

  std::string Title() const {
    return std::format("{} on {}{}{}{}{}", objective, base::Count(programs.size(), "program"),
                       flags.empty() ? "" : ", with " + base::ShellCommand(flags),
                       fast_math.empty() ? "" : ", with fast math",
                       specialize ? "" : ", not specialised",
                       plugins.empty() ? "" : ", with plugins");
  }
};

using Contests = std::map<Contest, std::vector<Entry>>;

void Enter(const Results& results, const std::string& file, Contests& contests, Strings& unranked) {
  std::map<std::string, Results> by_strategy;
  for (const Run& run : results.runs) by_strategy[run.strategy].runs.push_back(run);
  const Settings& settings = results.settings;
  for (auto& [strategy, own] : by_strategy) {
    // A program that does not load is left out, which puts the entry among those without it.
    if (!std::ranges::all_of(own.runs, &Run::Failed))
      std::erase_if(own.runs, [](const Run& run) { return run.Failed() && run.source.empty(); });
    if (const auto failed = std::ranges::find_if(own.runs, &Run::Failed);
        failed != own.runs.end()) {
      unranked.push_back(
          std::format("{}: {} failed: {:.300}", file, failed->Label(), failed->error));
      continue;
    }
    Contest contest{settings.objective, settings.flags,      settings.fast_math,
                    settings.tolerance, settings.specialize, settings.plugins};
    for (const Run& run : own.runs) contest.programs.insert(run.program);
    const Comparison comparison(own);
    contests[contest].push_back({comparison.standings.front(), file, comparison.seeds});
  }
}

void AddTable(const Contest& contest, std::vector<Entry> entries, Leaderboard& board) {
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return entry.standing.ratio; });
  const Gain gain({.objective = contest.objective});
  std::vector<Strings> cells = {
      {"rank", "entry", gain.name(), "95% interval", "evaluations", "seconds", "seeds", "file"}};
  std::vector<report::HtmlRow> rows;
  for (const auto& [standing, file, seeds] : entries) {
    const Strings& row = cells.emplace_back(
        Strings{std::to_string(cells.size()), standing.strategy, gain.Text(standing.ratio),
                IntervalText(standing, gain), std::format("{:.0f}", standing.evaluations),
                std::format("{:.2f}", standing.seconds), std::to_string(seeds), file});
    using report::HtmlCell;
    rows.push_back({HtmlCell::Text(row[0], rows.size()), HtmlCell::Text(row[1]),
                    HtmlCell::Text(row[2], gain.Of(standing.ratio)), HtmlCell::Text(row[3]),
                    HtmlCell::Text(row[4], standing.evaluations),
                    HtmlCell::Text(row[5], standing.seconds), HtmlCell::Text(row[6], seeds),
                    HtmlCell::Text(row[7])});
  }
  board.text += std::format("{}\n\n{}\n", contest.Title(), base::InColumns(cells));
  board.html += report::HtmlElement("h2", contest.Title()) +
                report::HtmlTable(cells.front(), rows) + "<details>" +
                report::HtmlElement("summary", "The programs") +
                report::HtmlElement(
                    "pre", base::Join({contest.programs.begin(), contest.programs.end()}, "\n")) +
                "</details>\n";
}

}  // namespace

Leaderboard MakeLeaderboard(const std::vector<fs::path>& files, const ValidateOptions& options) {
  std::vector<ResultFile> contents(files.size());
  std::ranges::transform(files, contents.begin(), ReadResults);
  Contests contests;
  Strings unranked;
  for (size_t i = 0; i < files.size(); ++i) {
    ValidateOptions own = options;
    own.file = files[i];
    own.on_progress = [&](double done) {
      options.on_progress((static_cast<double>(i) + done) / static_cast<double>(files.size()));
    };
    const bool has_result = std::ranges::any_of(contents[i].groups, [](const Results& results) {
      return !std::ranges::all_of(results.runs, &Run::Failed);
    });
    const Strings claims = has_result ? Validate(own).false_claims : Strings();
    if (!claims.empty()) {
      unranked.push_back(std::format("{}: {} false or not shown, such as {:.300}",
                                     files[i].string(), base::Count(claims.size(), "claim"),
                                     claims.front()));
      continue;
    }
    for (const Results& results : contents[i].groups) Enter(results, files[i], contests, unranked);
  }
  Leaderboard board{.unranked = unranked.size()};
  board.html = report::HtmlElement(
      "p",
      "Each ranked result was compiled again, and its cost and the contract were checked. Gains "
      "are "
      "geometric means. Evaluations and seconds are means for a run, as its file gives them.");
  for (const auto& [contest, entries] : contests) AddTable(contest, entries, board);
  if (!unranked.empty()) board.html += report::HtmlElement("h2", "Not ranked");
  for (const std::string& why : unranked) {
    board.html += report::HtmlElement("p", why);
    board.text += "NOT RANKED  " + why + "\n";
  }
  board.html = report::HtmlPage("Leaderboard", board.html);
  return board;
}

}  // namespace passgym::search
