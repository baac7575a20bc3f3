#include "search/apply.h"

#include <format>

#include "search/reduce.h"
#include "service/support/text.h"

namespace passgym {
namespace {

// Each try at a shorter pipeline may wait for a deadline.
constexpr Seconds kLongestReduction{60};

Session After(Problem& problem, const std::string& passes) {
  Session session(problem.service(), problem.unit());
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
      pipeline.steps.push_back(problem.StepFor(action));
      if (pipeline.steps.back() != Pipeline().Text() || action.passes == Pipeline().Text())
        continue;
      notes.push_back(step + (action.passes == kFastMathAction ? " does nothing without --fast-math"
                                                               : " has nothing to do here"));
    }
  }
  const Job::Outcome baseline = job.Baseline();
  try {
    Report report = job.Finish(job.Replay(pipeline), baseline);
    report.evaluations = 1;
    Append(report.notes, notes);
    return report;
  } catch (const Misbehaviour& error) {
    throw CompilerFailure(WithShortestPipeline(problem, pipeline, error.failure()));
  }
}

}  // namespace passgym
