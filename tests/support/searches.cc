#include "tests/support/searches.h"

#include <cstdint>

#include <gmock/gmock.h>

namespace passgym::test {

std::vector<ActionEntry> Entries(const std::vector<std::string>& actions) {
  std::vector<ActionEntry> entries;
  entries.reserve(actions.size());
  for (const std::string& passes : actions) entries.push_back({.passes = {passes}});
  return entries;
}

double CostOf(Evaluator& evaluator, const std::vector<std::string>& steps) {
  return evaluator.Evaluate(Request{{steps}}).cost;
}

ProgramEvaluator MakeEvaluator(Problem& problem, const std::vector<std::string>& actions,
                               int budget) {
  return {problem, MakeActions(Entries(actions), *problem.service()), {.budget = budget}};
}

SearchRecord RunSearch(Strategy& strategy, const SearchSetup& setup) {
  Job job(setup.job);
  Problem& problem = job.problem();
  decltype(SearchRecord::trials) trials;
  ProgramEvaluator evaluator(
      problem, MakeActions(setup.actions, *problem.service(), problem.objective().goal),
      {.budget = setup.budget,
       .time = setup.time,
       .jobs = setup.jobs,
       .on_evaluation = [&](const Request& request, const Evaluation& evaluation) {
         trials.emplace_back(Digest::Of(problem.Lower(request.plan).pipeline.Text()),
                             evaluation.cost);
       }});
  Rng rng(setup.seed);
  strategy.Search(evaluator, rng);
  SearchRecord record{evaluator.evaluations(), evaluator.FractionDone(), evaluator.baseline_cost(),
                      evaluator.best_cost(), trials};
  for (const Failure& failure : evaluator.failures()) record.failed_steps.push_back(failure.step);
  return record;
}

std::vector<std::string> Tried(TuneOptions options) {
  std::vector<std::string> tried;
  options.on_trial = [&](const plan::Pipeline& pipeline, auto) {
    tried.push_back(pipeline.Text());
  };
  EXPECT_THAT(Tune(options).failures, testing::IsEmpty());
  return tried;
}

}  // namespace passgym::test
