#include "search/tune.h"

#include <climits>
#include <format>

#include "base/errors.h"
#include "search/policy/follow.h"
#include "search/prune.h"
#include "search/trace.h"

namespace passgym {
namespace {

constexpr int kSeedTries = 8;
constexpr double kPruningShare = 0.1;

struct Stopped {
  bool by_user;
};

constexpr size_t kFinalists = 4;
constexpr double kPlayOffPrecision = 0.025;
constexpr Seconds kPlayOffPatience{0.6};

// The best of many quick timings is partly the luckiest, so the leaders are timed again, with care.
Candidate PlayOff(const Evaluator& evaluator, TestBed& bed, std::vector<Failure>& failures) {
  Candidate winner = evaluator.baseline();
  double best = 0;
  for (size_t place = 0; const auto& [cost, candidate] : evaluator.leaders()) {
    if (place++ == kFinalists || candidate == evaluator.baseline()) break;
    try {
      const std::string object = evaluator.SessionAfter(candidate).Object();
      const double speedup =
          bed.Measure(object, kPlayOffPrecision, kPlayOffPatience).Overall().value();
      if (speedup > best) winner = candidate;
      best = std::max(best, speedup);
    } catch (const CompilerFailure& error) {
      failures.push_back(error.failure());
    }
  }
  return winner;
}

}  // namespace

Report Tune(const TuneOptions& options) {
  const Objective& objective = FindObjective(options.job.objective);
  const std::string_view name = !options.strategy.empty() ? options.strategy
                                : options.own_strategy    ? std::string_view("own")
                                                          : DefaultStrategy(objective.goal);
  const std::shared_ptr<Strategy> strategy =
      options.own_strategy ? options.own_strategy : FindStrategy(name).make();
  if (options.policy) CheckPolicySuits(*options.policy, objective);
  if (options.trace) {
    CheckTracePath(*options.trace);
    CheckWritable(*options.trace, {options.job.program});
  }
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
  Job job(job_options);
  Problem& problem = job.problem();
  std::vector<Action> actions = MakeActions(options.actions, *problem.service(), objective.goal);
  const Job::Outcome baseline = job.Baseline();
  problem.bed().Obstacle();  // A baseline that fails is refused before any search.
  const std::optional<Pipeline>& safer = problem.contract().Fallback();
  const Job::Outcome fallback = safer ? job.Replay(*safer) : baseline;
  std::string trace;
  Evaluator evaluator(
      problem, std::move(actions),
      {.budget = options.budget.value_or(options.time ? INT_MAX : TuneOptions::kDefaultBudget),
       .time = options.time,
       .jobs = options.jobs,
       .on_progress =
           [&](const SearchProgress& progress) {
             if (options.on_progress) options.on_progress(progress);
             stop_if_asked();
           },
       .on_trial =
           [&](const Pipeline& pipeline, std::optional<double> cost) {
             if (options.on_trial) options.on_trial(pipeline, cost);
             if (options.keeps_trace || options.trace)
               trace += TraceLine(evaluator, name, options.seed, pipeline, cost);
           }});

  bool interrupted = false;
  try {
    searching_since = Clock::now();
    Rng rng(options.seed);
    if (options.policy)
      FollowPolicy(*options.policy, evaluator, std::min(kSeedTries, evaluator.Remaining()), rng);
    evaluator.HoldBack(kPruningShare);
    strategy->Search(evaluator, rng);
    evaluator.HoldBack(0);
    Prune(evaluator);
  } catch (const Stopped& stopped) {
    interrupted = stopped.by_user;
  }
  searching_since.reset();

  std::vector<Failure> failures = evaluator.failures();
  std::optional<Job::Outcome> tuned;
  const Candidate winner =
      objective.IsTimed() ? PlayOff(evaluator, problem.bed(), failures) : evaluator.best();
  const Pipeline pipeline = evaluator.PipelineOf(winner);
  try {
    if (winner != evaluator.baseline()) tuned = job.Replay(pipeline);
  } catch (const CompilerFailure& error) {
    failures.push_back(error.failure());
  }
  const bool wins = tuned && tuned->Beats(fallback);

  Report report = job.Finish(wins ? *tuned : fallback, baseline);
  if (safer) {
    const bool is_users_own = !wins && safer->steps.front() != problem.unit()->baseline;
    report.notes.push_back(
        std::format("clang {} would break the contract with your {} build, so {}",
                    BaselineLevel(objective.goal), problem.unit()->ReferenceLevel(),
                    is_users_own ? "this is that build's code: no candidate did better"
                                 : "the result pays for guards that the baseline lacks"));
  }
  for (const int action : wins ? winner : evaluator.baseline()) {
    report.actions.push_back(evaluator.actions()[action].name);
  }
  if (!wins && safer) report.actions = {evaluator.NameOf(safer->steps.front())};
  if (tuned && tuned->timing && !wins) report.notes.push_back(NoGainNote(tuned->timing->Overall()));
  if (options.policy) report.NotePolicy(*options.policy);
  report.evaluations = evaluator.evaluations();
  report.interrupted = interrupted;
  report.failures = std::move(failures);
  if (options.trace) WriteFileAtomically(*options.trace, trace);
  if (options.keeps_trace) report.trace = std::move(trace);
  return report;
}

}  // namespace passgym
