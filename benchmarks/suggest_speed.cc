#include "benchmarks/suggest_speed.h"

#include <algorithm>
#include <format>

#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "base/text.h"
#include "benchmarks/measuring.h"
#include "search/follow_policy.h"
#include "search/policies.h"
#include "service/api/timing.h"
#include "service/client/installation.h"

namespace passgym::benchmarks {
namespace {

using Json = nlohmann::ordered_json;
using Row = SuggestSpeedRow;

struct Tally {
  int calls = 0;
  double seconds = 0;
};

class TimedScorer final : public models::Scorer {
 public:
  TimedScorer(std::shared_ptr<const models::Scorer> scorer, Tally& tally)
      : scorer_(std::move(scorer)), tally_(tally) {}

  std::vector<float> Scores(std::span<const float> input) const override {
    const base::Clock::time_point start = base::Clock::now();
    std::vector<float> scores = scorer_->Scores(input);
    tally_ = {tally_.calls + 1, tally_.seconds + SecondsSince(start)};
    return scores;
  }
  size_t inputs() const override { return scorer_->inputs(); }
  size_t outputs() const override { return scorer_->outputs(); }

 private:
  std::shared_ptr<const models::Scorer> scorer_;
  Tally& tally_;
};

std::shared_ptr<const models::Policy> Timed(models::Policy policy, Tally& tally) {
  const auto wrap = [&](std::shared_ptr<const models::Scorer>& scorer) {
    scorer = std::make_shared<TimedScorer>(scorer, tally);
  };
  if (auto* ranking = std::get_if<models::Ranking>(&policy.body)) {
    wrap(ranking->modules.scorer);
    wrap(ranking->functions.scorer);
  } else if (auto* stepping = std::get_if<models::Stepping>(&policy.body)) {
    wrap(stepping->scorer);
  }
  return std::make_shared<models::Policy>(std::move(policy));
}

Row Measure(const SuggestSpeedOptions& options, const models::Policy& policy,
            const search::JobOptions& job_options) {
  Row row{.program = job_options.program};
  search::Job job(job_options);
  row.top_ratio = job.Replay(search::TopPlan(policy, job.problem())).cost / job.Baseline().cost;

  Tally tally;
  row.ratio = 1 - search::Suggest({job_options, Timed(policy, tally), options.tries}).Saving();
  row.all_inference = tally.seconds;
  row.one_inference = tally.seconds / tally.calls;

  const base::TempDir scratch;
  std::vector<std::string> command = {service::InstalledFile("bin/passgym"),
                                      "suggest",
                                      job_options.program,
                                      "--objective",
                                      job_options.objective,
                                      "--policy",
                                      policy.name,
                                      "--tries",
                                      std::to_string(options.tries),
                                      "-o",
                                      scratch / "out.o",
                                      "--"};
  base::Append(command, options.flags);
  std::vector<double> clang;
  std::vector<double> suggest;
  for (int i = 0; i < options.repeats; ++i) {
    base::Clock::time_point start = base::Clock::now();
    service::CompilePlainly(*job.problem().unit(), service::Format::kObject, job_options.service);
    clang.push_back(SecondsSince(start));
    start = base::Clock::now();
    Output(command, "");
    suggest.push_back(SecondsSince(start));
  }
  row.clang = service::Median(clang);
  row.suggest = service::Median(suggest);
  return row;
}

Json JsonOf(const Row& row) {
  return {{"program", row.program},
          {"top_ratio", row.top_ratio},
          {"ratio", row.ratio},
          {"seconds",
           {{"clang", row.clang},
            {"suggest", row.suggest},
            {"one_inference", row.one_inference},
            {"all_inference", row.all_inference}}}};
}

}  // namespace

SuggestSpeedReport BenchmarkSuggestSpeed(const SuggestSpeedOptions& options) {
  if (options.tries < 1) throw base::InputError("the tries must be at least 1");
  if (options.repeats < 1) throw base::InputError("the repeats must be at least 1");
  SuggestSpeedReport report{.objective = options.objective, .all = {.program = "all"}};
  const std::shared_ptr<const models::Policy> policy =
      search::ChoosePolicy(options.policy, report.objective);
  report.policy = policy->name;
  const std::vector<std::string> programs = ProgramsOrKernels(options.programs);
  for (const std::string& program : programs) {
    report.rows.push_back(Measure(options, *policy, {program, options.flags, report.objective}));
    if (options.on_progress)
      options.on_progress(static_cast<double>(report.rows.size()) /
                          static_cast<double>(programs.size()));
  }
  for (const auto figure : {&Row::top_ratio, &Row::ratio, &Row::clang, &Row::suggest,
                            &Row::one_inference, &Row::all_inference}) {
    std::vector<double> values(report.rows.size());
    std::ranges::transform(report.rows, values.begin(), figure);
    report.all.*figure = service::GeometricMean(values);
  }
  return report;
}

std::string SuggestSpeedReport::ToJson() const {
  Json json = {
      {"format_version", 1}, {"policy", policy}, {"objective", objective}, {"all", JsonOf(all)}};
  for (const Row& row : rows) json["programs"].push_back(JsonOf(row));
  return base::JsonText(json, 2);
}

}  // namespace passgym::benchmarks
