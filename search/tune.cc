#include "search/tune.h"

#include <climits>
#include <format>

#include "base/errors.h"
#include "base/json_text.h"
#include "search/conditions.h"
#include "search/decision_log.h"
#include "search/follow_policy.h"
#include "search/hyperparameters.h"
#include "search/local_search.h"
#include "search/parts.h"
#include "search/prune.h"
#include "search/trace.h"

namespace passgym::search {
namespace {

struct Stopped {
  bool by_user;
};

constexpr size_t kFinalists = 4;
constexpr double kRetimingPrecision = 0.025;
constexpr base::Seconds kRetimingPatience{0.6};

// The best of many quick timings is partly the luckiest, so the leaders are timed again, with care.
plan::Plan FastestOnRetiming(const ProgramEvaluator& evaluator,
                             std::vector<service::Failure>& failures) {
  env::Problem& problem = evaluator.problem();
  plan::Plan winner = plan::Plan::Baseline();
  double best = 0;
  for (size_t place = 0; const auto& [cost, plan] : evaluator.leaders()) {
    if (place++ == kFinalists || plan == plan::Plan::Baseline()) break;
    try {
      const std::string object = problem.After(problem.Lower(plan).pipeline).Object();
      const double speedup =
          problem.bed().Measure(object, kRetimingPrecision, kRetimingPatience).Overall().value();
      if (speedup > best) winner = plan;
      best = std::max(best, speedup);
    } catch (const service::CompilerFailure& error) {
      failures.push_back(error.failure());
    }
  }
  return winner;
}

// A search of a small file is soon repeated. One that is timed does not repeat.
std::unique_ptr<Journal> JournalFor(const TuneOptions& options, const env::Problem& problem) {
  constexpr int64_t kFewestInstructions = 50'000;
  const service::Unit& unit = *problem.unit();
  if (problem.objective().IsTimed() || options.own_strategy ||
      (!unit.link && unit.start.instructions < kFewestInstructions))
    return nullptr;
  return std::make_unique<Journal>(
      base::Digest::Of(base::JsonText(ConditionsOfSearch(options))).Then(unit.SourceDigest()));
}

plan::Plan ForSitesOf(const env::Space& space, plan::Plan plan) {
  const std::vector<plan::Site> all = space.Sites();
  const std::set<plan::Site> sites(all.begin(), all.end());
  std::erase_if(plan.choices, [&](const auto& entry) { return !sites.contains(entry.first); });
  return plan;
}

void SearchWhole(const TuneOptions& options, Strategy& strategy, ProgramEvaluator& evaluator) {
  base::Rng rng(options.seed);
  if (options.policy)
    FollowPolicy(*options.policy, evaluator,
                 std::min(WholeHyperparameter("tune.policy_tries"), evaluator.Remaining()), rng);
  if (evaluator.options().kept_module) return strategy.Search(evaluator, rng);
  SearchAndPrune(strategy, evaluator, rng);
}

Report TunePart(const TuneOptions& options, Strategy& strategy) {
  Job job(options.job);
  env::Problem& problem = job.problem();
  ProgramEvaluator evaluator(
      problem, env::MakeActions(options.actions, *problem.service(), problem.objective().goal),
      {.budget = *options.budget,
       .time = options.time,
       .jobs = options.jobs,
       .kept_module = options.start});
  SearchWhole(options, strategy, evaluator);
  const bool has_result = evaluator.best_cost() != kRejected;
  return {.plan = has_result ? evaluator.best() : *options.start,
          .evaluations = evaluator.evaluations()};
}

}  // namespace

Report Tune(const TuneOptions& options) {
  const env::Objective& objective = env::FindObjective(options.job.objective);
  const std::string_view name = !options.strategy.empty() ? options.strategy
                                : options.own_strategy    ? std::string_view("own")
                                                          : DefaultStrategy(objective.goal);
  const std::shared_ptr<Strategy> strategy =
      options.own_strategy ? options.own_strategy : FindStrategy(name).make();
  if (options.is_part) return TunePart(options, *strategy);
  if (options.policy) CheckPolicySuits(*options.policy, objective);
  for (const auto& lines : {options.trace, options.decision_log}) {
    if (lines) CheckTracePath(*lines);
    if (lines) base::CheckWritable(*lines, {options.job.program});
  }
  if (options.trace && options.decision_log &&
      base::Destination(*options.trace) == base::Destination(*options.decision_log))
    throw base::InputError("the trace and the decision log need a file each");
  if (options.budget.value_or(0) < 0) throw base::InputError("the budget cannot be negative");
  if (options.time && !(options.time->count() > 0))
    throw base::InputError("the time must be above 0");

  std::optional<base::Clock::time_point> searching_since;
  const auto stop_if_asked = [&] {
    if (!searching_since) return;
    if (options.interrupted && options.interrupted()) throw Stopped{.by_user = true};
    if (options.time && base::Clock::now() - *searching_since > *options.time) throw Stopped{};
  };
  JobOptions job_options = options.job;
  job_options.service.heartbeat = [&] {
    if (options.job.service.heartbeat) options.job.service.heartbeat();
    stop_if_asked();
  };
  Job job(job_options);
  env::Problem& problem = job.problem();
  std::vector<plan::Action> actions =
      env::MakeActions(options.actions, *problem.service(), objective.goal);
  const Job::Outcome baseline = job.Baseline();
  problem.bed().Obstacle();  // A baseline that fails is refused before any search.
  const std::optional<plan::Pipeline>& safer = problem.contract().Fallback();
  const Job::Outcome fallback = job.Fallback(baseline);
  std::string trace;
  std::string log_lines;
  std::optional<DecisionLog> log;
  if (options.decision_log) log.emplace(problem);
  const std::unique_ptr<Journal> journal = JournalFor(options, problem);
  ProgramEvaluator evaluator(
      problem, std::move(actions),
      {.budget = options.budget.value_or(options.time ? INT_MAX : TuneOptions::kDefaultBudget),
       .time = options.time,
       .jobs = options.jobs,
       .on_progress =
           [&](const SearchProgress& progress) {
             if (options.on_progress) options.on_progress(progress);
             stop_if_asked();
           },
       .on_evaluation =
           [&](const Request& request, const Evaluation& evaluation) {
             if (options.on_trial) {
               options.on_trial(problem.Lower(request.plan).pipeline,
                                request.wants_cost || evaluation.failed()
                                    ? std::optional(evaluation.cost)
                                    : std::nullopt);
             }
             if (options.on_candidate)
               options.on_candidate(CandidateLine(evaluator, request, evaluation));
             if (log) log_lines += log->LinesFor(evaluator, request, evaluation);
             if (options.keeps_trace || options.trace)
               trace += TraceLine(evaluator, name, options.seed, request, evaluation);
           },
       // Stable rustc loads no plugin. The default strategy is for an object from clang.
       .keeps_to_llvms_passes = problem.unit()->IsFromRustc() && !options.own_strategy &&
                                name != DefaultStrategy(objective.goal)},
      journal.get());

  bool interrupted = false;
  std::optional<plan::Plan> unpriced;
  try {
    searching_since = base::Clock::now();
    if (options.start) evaluator.Evaluate(Request{ForSitesOf(evaluator.space(), *options.start)});
    const bool works_in_rounds = dynamic_cast<LocalSearch*>(strategy.get()) != nullptr;
    if (const int parts = works_in_rounds ? CountParts(evaluator, evaluator.options().budget) : 1;
        parts > 1) {
      SearchInParts(parts, options, evaluator, journal.get(), unpriced);
    } else {
      SearchWhole(options, *strategy, evaluator);
    }
  } catch (const Stopped& stopped) {
    interrupted = stopped.by_user;
  }
  searching_since.reset();

  std::vector<service::Failure> failures = evaluator.failures();
  std::optional<Job::Outcome> tuned;
  const plan::Plan winner =
      objective.IsTimed() ? FastestOnRetiming(evaluator, failures) : evaluator.best();
  const auto replay = [&](const plan::Plan& plan) {
    try {
      Job::Outcome outcome = job.Replay(plan);
      if (!tuned || outcome.Beats(*tuned)) tuned = std::move(outcome);
    } catch (const service::CompilerFailure& error) {
      failures.push_back(error.failure());
    }
  };
  if (winner != plan::Plan::Baseline()) replay(winner);
  if (unpriced && *unpriced != winner) replay(*unpriced);
  const bool wins = tuned && tuned->Beats(fallback);

  Report report = job.Finish(wins ? *tuned : fallback, baseline);
  if (safer) {
    const bool is_users_own = !wins && safer->steps.front() != problem.unit()->baseline;
    report.notes.push_back(
        std::format("clang {} would break the contract with your {} build, so {}",
                    plan::BaselineLevel(objective.goal), problem.unit()->ReferenceLevel(),
                    is_users_own ? "this is that build's code: no candidate did better"
                                 : "the result pays for guards that the baseline lacks"));
  }
  report.actions = evaluator.NamesOfSteps(report.plan);
  if (tuned && tuned->timing && !wins) report.notes.push_back(NoGainNote(tuned->timing->Overall()));
  if (options.policy) report.NotePolicy(*options.policy);
  report.evaluations = evaluator.evaluations();
  report.interrupted = interrupted;
  if (journal && journal->has_recalled())
    report.notes.emplace_back("the search went on from where an earlier one was stopped");
  if (journal && !interrupted) journal->Remove();
  report.failures = std::move(failures);
  if (options.trace) base::WriteFileAtomically(*options.trace, trace);
  if (options.decision_log) base::WriteFileAtomically(*options.decision_log, log_lines);
  if (options.keeps_trace) report.trace = std::move(trace);
  return report;
}

}  // namespace passgym::search
