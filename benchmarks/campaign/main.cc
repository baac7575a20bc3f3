// passgym-campaign: forces each decision on programs that check themselves, and runs them.
#include <algorithm>
#include <format>
#include <iostream>
#include <limits>
#include <mutex>

#include "base/cores.h"
#include "base/json_text.h"
#include "base/parallel.h"
#include "base/text.h"
#include "benchmarks/campaign/executor.h"
#include "benchmarks/campaign/store.h"
#include "benchmarks/campaign/summary.h"
#include "benchmarks/campaign/visit.h"
#include "cli/entry.h"
#include "driver/predict_flags.h"

namespace passgym::campaign {
namespace {

constexpr base::Seconds kBetweenProgressLines{60};

struct Options {
  std::string store;
  uint64_t seed = 0;
  int jobs = base::UsableCores();
  double minutes = std::numeric_limits<double>::infinity();
  int64_t compiles = 50'000;
  int64_t visits = std::numeric_limits<int64_t>::max();
  int quota = 50;
  std::vector<std::string> programs = {"own", "gcc", "csmith"};
  std::vector<std::string> targets = base::Names(Targets());
  std::vector<std::string> decisions = base::Names(plan::Decisions());
  std::string predictor;
  bool fills_cells = false;
  bool no_guards = false;
  bool every_cell = false;
  bool json = false;
};

Schedule::Scope ScopeOf(const Options& options) {
  Schedule::Scope scope{.quota = options.quota, .seed = options.seed};
  const auto targets = Targets();
  for (const std::string& name : options.targets) {
    scope.targets.push_back(&base::FindByName(targets, name, "target"));
  }
  // A predicted plan is credited to the first row, which is for size on every target.
  if (!options.predictor.empty()) {
    scope.decisions = {&plan::Decisions().front()};
    return scope;
  }
  for (const std::string& name : options.decisions) {
    const size_t before = scope.decisions.size();
    for (const plan::Decision& decision : plan::Decisions()) {
      if (name.ends_with('*') ? decision.name.starts_with(name.substr(0, name.size() - 1))
                              : decision.name == name)
        scope.decisions.push_back(&decision);
    }
    if (scope.decisions.size() == before) throw base::InputError("no decision is called " + name);
  }
  return scope;
}

void RunCampaign(const Options& options) {
  base::CheckJobs(options.jobs);
  const Schedule::Scope scope = ScopeOf(options);
  const std::string predictor =
      options.predictor.empty() ? "" : driver::PredictorNamed(options.predictor);
  Store store(options.store,
              std::format("--seed {}{}{}", options.seed, options.no_guards ? " --no-guards" : "",
                          predictor.empty() ? "" : " --predict " + predictor));
  for (const Target* target : scope.targets) RequireTarget(*target);
  const Subjects subjects(options.programs);
  Schedule schedule(subjects, scope);
  Summary summary(scope);
  store.ForEach([&](const Record& record) {
    schedule.Resume(record);
    if (!IsExcluded(record.assignment.program)) summary.Add(record);
  });

  std::mutex mutex;
  const base::Clock::time_point start = base::Clock::now();
  base::Clock::time_point last_line = start;
  int64_t visits = 0;
  const auto next = [&]() -> std::optional<Assignment> {
    const std::scoped_lock lock(mutex);
    const bool has_enough = summary.compiles() >= options.compiles;
    const bool is_done = has_enough && (!options.fills_cells || summary.CellsBelowQuota() == 0);
    if (is_done || base::Clock::now() - start >= base::Seconds(60 * options.minutes))
      return std::nullopt;
    return visits++ < options.visits ? schedule.NextVisit(has_enough) : std::nullopt;
  };
  const auto finish = [&](const Record& record) {
    const std::scoped_lock lock(mutex);
    store.Add(record);
    summary.Add(record);
    for (const Finding& finding : record.findings) {
      if (finding.is_wrong) std::cerr << "wrong: " << Headline(record.assignment, finding) << '\n';
    }
    if (base::Clock::now() - last_line < kBetweenProgressLines) return;
    last_line = base::Clock::now();
    std::cerr << std::format("{} compiles; {} cells below quota\n", summary.compiles(),
                             summary.CellsBelowQuota());
  };
  base::InParallel(
      options.jobs, options.jobs, {}, [&](size_t /*job*/, const base::Heartbeat& heartbeat) {
        const auto service = std::make_shared<service::Service>(service::ServiceOptions{
            .cache_mb = 128, .heartbeat = heartbeat, .company = {.has_spare_cores = false}});
        while (const std::optional<Assignment> assignment = next()) {
          finish(Visit(*assignment, subjects.Get(assignment->program), !options.no_guards,
                       predictor, service, schedule));
        }
      });

  if (store.Builds() > 1)
    cli::Note(std::format("the store has visits of {} builds of passgym", store.Builds()));
  std::cout << (options.json ? base::JsonText(summary.ToJson()) + "\n"
                             : summary.ToText(options.every_cell));
  if (summary.HasWrongProgram()) throw CLI::RuntimeError(1);
}

void Describe(CLI::App& app, Options& options) {
  app.name("passgym-campaign");
  app.description("Forces each decision on programs that check themselves, and runs them.");
  app.option_defaults()->delimiter(',');
  app.add_option("--store", options.store, "Keep the results in this file, and resume from it");
  app.add_option("--seed", options.seed, "The seed of every draw");
  app.add_option("-j,--jobs", options.jobs, "Visits at a time");
  app.add_option("--compiles", options.compiles, "Stop when this many count, the store's included")
      ->capture_default_str();
  app.add_option("--minutes", options.minutes, "Start no visit after this long")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--visits", options.visits, "Load at most this many programs");
  app.add_option("--quota", options.quota, "Compiles wanted for each decision on each target")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_flag("--fill", options.fills_cells, "Go on past --compiles while a cell is below quota");
  app.add_option("--programs", options.programs, "Only those whose names start like this")
      ->capture_default_str();
  app.add_option("--targets", options.targets, "Only these")->capture_default_str();
  app.add_option("--decisions", options.decisions,
                 "Only these rows of the table; a name may end in *");
  CLI::Option* bare =
      app.add_flag("--no-guards", options.no_guards, "Run bare pipelines, and ask no judge");
  app.add_option("--predict", options.predictor,
                 "Build each program with this policy, and force nothing")
      ->type_name("size|FILE")
      ->excludes(bare);
  app.add_flag("--every-cell", options.every_cell, "Also print the cells that reach the quota");
  app.add_flag("--json", options.json, "Print the summary as JSON");
  app.callback([&] { RunCampaign(options); });
}

}  // namespace
}  // namespace passgym::campaign

int main(int argc, char** argv) {
  passgym::campaign::Options options;
  return passgym::cli::RunCommandLine(argc, argv, [&](CLI::App& app, const auto& /*flags*/) {
    passgym::campaign::Describe(app, options);
  });
}
