#include "search/tune.h"

#include <climits>

#include "search/openings.h"
#include "search/prune.h"
#include "service/support/text.h"

namespace passgym {
namespace {

constexpr double kPruningShare = 0.1;

struct Stopped {
  bool by_user;
};

}  // namespace

Report Tune(const TuneOptions& options) {
  const auto strategy = FindByName(Strategies(), options.strategy, "strategy").make();
  if (options.budget.value_or(0) < 0) throw InputError("the budget cannot be negative");
  if (options.time && !(options.time->count() > 0)) throw InputError("the time must be above 0");

  std::optional<Clock::time_point> searching_since;
  const auto stop_if_asked = [&] {
    if (!searching_since) return;
    if (options.interrupted && options.interrupted()) throw Stopped{.by_user = true};
    if (options.time && Clock::now() - *searching_since > *options.time) throw Stopped{};
  };
  JobOptions job_options = options.job;
  job_options.service.heartbeat = [&] {
    if (options.job.service.heartbeat) options.job.service.heartbeat();
    stop_if_asked();
  };
  const Job job(job_options);
  std::vector<Action> actions = MakeActions(options.actions, *job.service());
  const Job::Outcome baseline = job.Baseline();
  Evaluator evaluator(
      job.service(), job.unit(), job.objective(), std::move(actions),
      {.budget = options.budget.value_or(options.time ? INT_MAX : TuneOptions::kDefaultBudget),
       .time = options.time,
       .on_progress = [&](const SearchProgress& progress) {
         if (options.on_progress) options.on_progress(progress);
         stop_if_asked();
       }});

  bool interrupted = false;
  try {
    searching_since = Clock::now();
    Rng rng(options.seed);
    evaluator.HoldBack(kPruningShare);
    TryOpenings(evaluator);
    strategy->Search(evaluator, rng);
    evaluator.HoldBack(0);
    Prune(evaluator);
  } catch (const Stopped& stopped) {
    interrupted = stopped.by_user;
  }
  searching_since.reset();

  std::vector<Failure> failures = evaluator.failures();
  std::optional<Job::Outcome> tuned;
  try {
    if (evaluator.best() != evaluator.baseline()) {
      tuned = job.Replay(evaluator.PipelineOf(evaluator.best()));
    }
  } catch (const CompilerFailure& error) {
    failures.push_back(error.failure());
  }
  const bool wins = tuned && tuned->cost < baseline.cost;

  Report report = job.Finish(wins ? *tuned : baseline, baseline);
  for (const int action : wins ? evaluator.best() : evaluator.baseline()) {
    report.actions.push_back(evaluator.actions()[action].name);
  }
  report.evaluations = evaluator.evaluations();
  report.interrupted = interrupted;
  report.failures = std::move(failures);
  return report;
}

}  // namespace passgym
