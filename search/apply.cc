#include "search/apply.h"

#include <format>

#include "base/text.h"
#include "search/reduce.h"

namespace passgym {
namespace {

// Each try at a shorter pipeline may wait for a deadline.
constexpr Seconds kLongestReduction{60};

Session After(Problem& problem, const std::string& passes) {
  Session session = problem.Start();
  session.ApplyInOneRun(passes.empty() ? Pipeline() : Pipeline{{passes}});
  return session;
}

// How the program misbehaves, if the passes themselves work.
std::optional<Failure> MisbehaviourAfter(Problem& problem, const std::string& passes) {
  std::optional<Session> session;
  try {
    session = After(problem, passes);
    session->Measure();
  } catch (const Error&) {
    return std::nullopt;
  }
  try {
    problem.Check(*session);
  } catch (const CompilerFailure& error) {
    return error.failure();
  }
  return std::nullopt;
}

Failure WithShortestPipeline(Problem& problem, const Pipeline& pipeline, Failure failure) {
  const Clock::time_point start = Clock::now();
  const Failure::Kind kind = failure.kind;
  const std::string shortest = Reduce(pipeline.Text(), [&](const std::string& passes) {
    if (Clock::now() - start > kLongestReduction) return false;
    const std::optional<Failure> found = MisbehaviourAfter(problem, passes);
    if (!found || found->kind != kind) return false;
    failure = *found;
    return true;
  });
  failure.message += shortest.empty()
                         ? "\nThe shortest failing pipeline has no pass at all: the program has "
                           "undefined behaviour, or the baseline is wrong, or a pragma lets it "
                           "reorder floats and --tolerance is needed."
                         : "\nThe shortest failing pipeline: " + shortest;
  return failure;
}

// Empty if the passes keep the contract, or fail in another way.
std::string BreachAfter(Problem& problem, const Pipeline& pipeline) try {
  Session session = problem.After(pipeline);
  return problem.contract().Breach(session);
} catch (const CompilerFailure&) {
  return "";
}

// A pipeline breaks the contract by a step that it has, or for lack of one of clang's.
Job::Outcome ReplayWithinContract(Job& job, Pipeline& pipeline, std::vector<std::string>& notes) {
  Problem& problem = job.problem();
  try {
    return job.Replay(pipeline);
  } catch (const CompilerFailure& error) {
    if (error.failure().kind != Failure::Kind::kBreach) throw;
  }
  Pipeline kept;
  if (!BreachAfter(problem, kept).empty()) {
    notes.push_back("clang's own passes run first, for otherwise " +
                    BreachAfter(problem, pipeline));
    kept.steps = {problem.contract().ReferenceStep()};
  }
  // Returns the breach, if the passes make one.
  const auto keep = [&](const std::string& passes) {
    kept.steps.push_back(passes);
    const std::string breach = BreachAfter(problem, kept);
    if (!breach.empty()) kept.steps.pop_back();
    return breach;
  };
  for (const std::string& step : pipeline.steps) {
    if (keep(step).empty()) continue;
    for (const std::string& pass : SplitPasses(step)) {
      if (const std::string breach = keep(pass); !breach.empty())
        notes.push_back(std::format("{:.80} is left out, for with it {}", pass, breach));
    }
  }
  return job.Replay(pipeline = kept);
}

}  // namespace

Report Apply(const JobOptions& options, const std::string& passes) {
  Job job(options);
  Problem& problem = job.problem();
  std::vector<std::string> steps = SplitSteps(passes);
  if (!options.liberties.fast_math.empty()) steps.emplace(steps.begin(), kFastMathAction);
  Pipeline pipeline;
  std::vector<std::string> notes;
  for (const std::string& step : steps) {
    for (const Action& action : MakeActions({{{step}, step}}, *problem.service())) {
      const size_t earlier_notes = notes.size();
      pipeline.steps.push_back(problem.StepFor(action, &notes));
      if (pipeline.steps.back() != Pipeline().Text() || action.passes == Pipeline().Text() ||
          notes.size() > earlier_notes)
        continue;
      notes.push_back(step + (action.passes == kFastMathAction ? " does nothing without --fast-math"
                                                               : " has nothing to do here"));
    }
  }
  const Job::Outcome baseline = job.Baseline();
  try {
    const Job::Outcome outcome = ReplayWithinContract(job, pipeline, notes);
    Report report = job.Finish(outcome, baseline);
    Append(notes, outcome.notes);
    report.evaluations = 1;
    Append(report.notes, notes);
    return report;
  } catch (const Misbehaviour& error) {
    throw CompilerFailure(WithShortestPipeline(problem, pipeline, error.failure()));
  }
}

}  // namespace passgym
