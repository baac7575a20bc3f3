#include "search/comparing/evaluation.h"

#include <algorithm>
#include <filesystem>
#include <format>
#include <map>

#include "base/cores.h"
#include "base/json_text.h"
#include "base/text.h"
#include "search/comparing/comparison.h"
#include "search/comparing/failure_of.h"
#include "search/comparing/settings.h"
#include "search/comparing/table.h"
#include "search/follow_policy.h"

namespace passgym::search {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kAllPrograms = "all";
constexpr std::string_view kLeftOutLead = "of the agent's plan, ";

void Score(const Attempt& attempt, JobOptions options, bool falls_back, Run& run) {
  options.program = attempt.program;
  Job job(options);
  run.source = job.problem().unit()->SourceDigest();
  const Job::Outcome baseline = job.Baseline();
  if (!attempt.left_out.empty()) run.notes.push_back(std::string(kLeftOutLead) + attempt.left_out);
  std::optional<Job::Outcome> outcome;
  const std::string failure = attempt.error.empty()
                                  ? FailureOf([&] { outcome = job.Replay(attempt.plan); })
                                  : attempt.error;
  if (falls_back && !(outcome && outcome->Beats(baseline))) {
    outcome = job.Fallback(baseline);
    run.notes.push_back("it fell back to clang's own passes" +
                        (failure.empty() ? "" : ", for " + failure));
  }
  if (!outcome) throw base::InputError(failure);
  const Report report = job.Finish(*outcome, baseline);
  run.TakeFrom(report);
  run.evaluations = attempt.compiles;
  run.curve = {{0, 0, report.baseline}};
  if (report.cost < report.baseline)
    run.curve.push_back({attempt.compiles, attempt.seconds, report.cost});
}

// The folder or the family that a program is in.
std::string ProjectOf(const std::string& program) {
  const std::string folder = std::filesystem::path(program).parent_path().filename();
  return folder.empty() ? "." : folder;
}

struct Figures {
  explicit Figures(const Results& results) {
    const std::vector<Standing> standings = Comparison(results).standings;
    if (!standings.empty()) standing = standings.front();
    for (const Run& run : results.runs) {
      compiles += run.evaluations;
      if (run.Failed()) {
        failed[run.program] = run.error;
        // Or else an agent could gain by failing wherever it would lose.
        if (!run.source.empty()) standing.reset();
        continue;
      }
      ++programs;
      baseline += *run.baseline;
      cost += *run.cost;
      if (*run.cost > *run.baseline) grew[run.program] = *run.saving;
      for (const std::string& note : run.notes) {
        if (note.starts_with(kLeftOutLead))
          left_out[run.program] = note.substr(kLeftOutLead.size());
      }
    }
  }

  Json ToJson() const {
    const Json interval = standing && standing->ratio_low
                              ? Json{1 - *standing->ratio_high, 1 - *standing->ratio_low}
                              : Json();
    return {{"programs", programs}, {"saving", standing ? Json(1 - standing->ratio) : Json()},
            {"interval", interval}, {"baseline", baseline},
            {"cost", cost},         {"compiles", compiles},
            {"grew", grew},         {"failed", failed},
            {"left_out", left_out}};
  }

  std::optional<Standing> standing;
  int programs = 0;  // With a result.
  double baseline = 0;
  double cost = 0;
  int64_t compiles = 0;
  std::map<std::string, double> grew;
  std::map<std::string, std::string> failed;
  std::map<std::string, std::string> left_out;
};

std::map<std::string, Results> ByProject(const Results& results) {
  std::map<std::string, Results> projects;
  for (const Run& run : results.runs) projects[ProjectOf(run.program)].runs.push_back(run);
  return projects;
}

std::vector<std::string> RowOf(const std::string& name, const Figures& figures,
                               const Settings& settings) {
  const Gain gain(settings);
  const env::Objective& objective = env::FindObjective(settings.objective);
  const std::optional<Standing>& row = figures.standing;
  return {name,
          std::to_string(figures.programs),
          row ? gain.Text(row->ratio) : "-",
          row ? IntervalText(*row, gain) : "-",
          env::CostText(figures.baseline, objective),
          env::CostText(figures.cost, objective),
          std::to_string(figures.grew.size()),
          std::to_string(figures.compiles)};
}

}  // namespace

Attempt AttemptOf(const models::Policy& policy, JobOptions options, const std::string& program) {
  CheckPolicySuits(policy, env::FindObjective(options.objective));
  options.program = program;
  Attempt attempt{program};
  const base::Clock::time_point start = base::Clock::now();
  attempt.error = FailureOf([&] { attempt.plan = TopPlan(policy, Job(options).problem()); });
  attempt.seconds = base::Seconds(base::Clock::now() - start).count();
  return attempt;
}

Results ScoreAttempts(const std::string& name, const std::vector<Attempt>& attempts,
                      const JobOptions& options, int64_t seed, bool falls_back) {
  if (base::Trim(name).empty()) throw base::InputError("the agent needs a name");
  TuneOptions tune{.job = options, .budget = 1};
  for (const Attempt& attempt : attempts) tune.budget = std::max(*tune.budget, attempt.compiles);
  Results results{SettingsOf(tune, 1)};
  for (const Attempt& attempt : attempts) {
    Run& run =
        results.runs.emplace_back(Run{.program = attempt.program,
                                      .strategy = falls_back ? name + " with fallback" : name,
                                      .seed = seed,
                                      .seconds = attempt.seconds,
                                      .cpu = base::CpuName()});
    run.error = FailureOf([&] { Score(attempt, options, falls_back, run); });
  }
  std::ranges::sort(results.runs, {}, &Run::Key);
  return results;
}

std::string EvaluationJson(const Results& results) {
  Json json = Figures(results).ToJson();
  json["projects"] = Json::object();
  for (const auto& [name, part] : ByProject(results))
    json["projects"][name] = Figures(part).ToJson();
  return base::JsonText(json);
}

std::string EvaluationText(const Results& results) {
  const Settings& settings = results.settings;
  std::vector<std::vector<std::string>> rows = {{"project", "programs", Gain(settings).name(),
                                                 "95% interval", "clang", "agent", "grew",
                                                 "compiles"}};
  for (const auto& [name, part] : ByProject(results))
    rows.push_back(RowOf(name, Figures(part), settings));
  const Figures all(results);
  rows.push_back(RowOf(kAllPrograms, all, settings));
  std::string text = base::InColumns(rows);
  if (!all.left_out.empty()) {
    text += std::format("\nChoices that broke the contract were left out in {}.\n",
                        base::Count(all.left_out.size(), "program"));
  }
  if (!all.failed.empty()) {
    const auto& [program, why] = *all.failed.begin();
    text += std::format("\nThere is no result for {}, such as {}: {:.300}\n",
                        base::Count(all.failed.size(), "program"), program, why);
  }
  return text;
}

}  // namespace passgym::search
