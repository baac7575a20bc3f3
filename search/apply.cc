#include "search/apply.h"

#include <format>
#include <set>

#include "base/text.h"
#include "env/space.h"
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
Job::Outcome ReplayWithinContract(Job& job, plan::Plan& plan, std::vector<std::string>& notes) {
  Problem& problem = job.problem();
  try {
    return job.Replay(plan);
  } catch (const CompilerFailure& error) {
    if (error.failure().kind != Failure::Kind::kBreach) throw;
  }
  const Pipeline pipeline = problem.Lower(plan).pipeline;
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
  return job.Replay(plan = {kept.steps});
}

std::vector<std::string> NotesOnIdleParts(const plan::Plan& plan, Problem& problem) {
  std::vector<std::string> notes;
  std::vector<std::string> names = plan.opening;
  Append(names, Names(plan.module()));
  for (const std::string& name : names) {
    const bool is_for_program =
        name == kFastMathAction || name == kProfileAction || name == kSpecializeAction;
    if (is_for_program && problem.Define(name).empty())
      notes.push_back(name + (name == kFastMathAction ? " does nothing without --fast-math"
                                                      : " has nothing to do here"));
  }
  if (plan.ForModuleAlone() == plan) return notes;
  const std::vector<plan::Site> all =
      Space{.graph = CallGraph(ParseFunctions(problem.Start().Read(View::kFunctions)))}.Sites();
  const std::set<plan::Site> sites(all.begin(), all.end());
  std::vector<std::string> missing;
  for (const auto& [site, choices] : plan.choices) {
    if (!sites.contains(site)) missing.push_back(site.Name());
  }
  if (!missing.empty())
    notes.push_back(std::format("the program lacks {} of the plan: {:.200}",
                                Count(missing.size(), "site"), Join(missing, ", ")));
  return notes;
}

}  // namespace

Report Apply(const JobOptions& options, const plan::Plan& plan) {
  Job job(options);
  Problem& problem = job.problem();
  plan::Plan resolved = Resolved(plan, *problem.service());
  const plan::Choice fast_math{std::string(kFastMathAction)};
  std::vector<std::string> notes = NotesOnIdleParts(resolved, problem);
  if (!options.liberties.fast_math.empty() && !resolved.Has({}, fast_math) &&
      std::ranges::count(resolved.opening, kFastMathAction) == 0) {
    plan::Choices& choices = resolved.choices[{}];
    choices.insert(choices.begin(), fast_math);
  }
  problem.Lower(resolved, &notes);
  const Job::Outcome baseline = job.Baseline();
  try {
    const Job::Outcome outcome = ReplayWithinContract(job, resolved, notes);
    Report report = job.Finish(outcome, baseline);
    for (const std::string& note : outcome.notes) {
      if (std::ranges::count(notes, note) == 0) notes.push_back(note);
    }
    report.evaluations = 1;
    Append(report.notes, notes);
    return report;
  } catch (const Misbehaviour& error) {
    throw CompilerFailure(
        WithShortestPipeline(problem, problem.Lower(resolved).pipeline, error.failure()));
  }
}

Report Apply(const JobOptions& options, const std::string& passes) {
  return Apply(options, plan::Plan{SplitSteps(passes)});
}

}  // namespace passgym
