#include "search/suggest.h"

#include "search/policy/follow.h"
#include "search/tune.h"
#include "service/support/errors.h"

namespace passgym {

Report Suggest(const SuggestOptions& options) {
  const Policy& policy = *options.policy;
  CheckPolicySuits(policy, FindObjective(options.job.objective));
  if (options.tries < 0) throw InputError("the tries cannot be negative");
  Report report;
  if (options.tries == 0 && !options.job.output) {
    Job job(options.job);
    Problem& problem = job.problem();
    report = job.Describe(problem.contract().Around(TopPipeline(policy, problem)));
    if (!problem.unit()->externals.empty()) {
      report.notes.emplace_back(
          "this pipeline was not compiled, so its object may not link; one try checks that");
    }
  } else {
    report = Tune({.job = options.job,
                   .own_strategy = std::make_shared<PolicyStrategy>(options.policy),
                   .budget = std::max(options.tries, 1),
                   .seed = options.seed,
                   .on_progress = options.on_progress,
                   .interrupted = options.interrupted});
    if (options.tries == 0)
      report.notes.emplace_back("only what has been measured is written, so this took one try");
  }
  report.NotePolicy(policy);
  return report;
}

}  // namespace passgym
