// `tune`, `suggest` and `apply`, which share most of their options.

#include <format>
#include <memory>

#include "base/progress_bar.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/print_report.h"
#include "cli/shared_options.h"
#include "search/apply.h"
#include "search/policies.h"
#include "search/suggest.h"
#include "search/tune.h"

namespace passgym {
namespace {

struct TuneArguments {
  TuneOptions options;
  std::string actions = "default";
  std::string passes;
  std::optional<std::string> policy;
  int tries = SuggestOptions::kDefaultTries;
  bool json = false;
};

void AddJobOptions(CLI::App& command, TuneArguments& arguments) {
  JobOptions& job = arguments.options.job;
  command
      .add_option("PROGRAM", job.program,
                  "A .c, .cpp, .ll or .bc file, a .toml manifest, or a dataset URI")
      ->required();
  command.add_option("-o,--output", job.output, "Write the result: .o, .s, .ll or .bc")
      ->type_name("FILE");
  command.add_flag("--json", arguments.json, "Print one JSON object");
  AddProblemOptions(command, job);
}

template <typename Options>
Report WithProgress(Report (*search)(const Options&), Options options) {
  ProgressBar bar;
  options.on_progress = [&bar, &objective = FindObjective(options.job.objective)](
                            const SearchProgress& progress) {
    bar.Show(progress.fraction_done, std::format("{} tried, {} down to {}", progress.evaluations,
                                                 CostText(progress.baseline, objective),
                                                 CostText(progress.best, objective)));
  };
  options.interrupted = WasInterrupted;
  CatchInterrupt();
  return search(options);
}

}  // namespace

void AddTuneCommand(CLI::App& app, const std::vector<std::string>& flags) {
  CLI::App& command = *app.add_subcommand("tune", "Search for a pipeline that beats the baseline");
  const auto arguments = std::make_shared<TuneArguments>();
  TuneOptions& options = arguments->options;
  AddJobOptions(command, *arguments);
  command.add_option("--strategy", options.strategy, "One of " + Join(Names(Strategies()), ", "))
      ->default_str(std::format("{} for size, {} for speed", DefaultStrategy(Goal::kSize),
                                DefaultStrategy(Goal::kSpeed)));
  AddPolicyOption(command, arguments->policy,
                  "Try its best candidates first: a file, a pretrained one, or none")
      ->default_str("pretrained, without --strategy and --actions");
  AddSearchOptions(command, options, arguments->actions);
  AddSeedOption(command, options.seed, "The same seed gives the same search");
  AddTraceOption(command, options.trace);
  command.add_option("--jobs", options.jobs, "Candidates to compile side by side")
      ->capture_default_str();
  command.callback([arguments, &flags] {
    arguments->options.job.flags = flags;
    arguments->options.actions = ReadActions(arguments->actions);
    arguments->options.policy = SeedingPolicy(arguments->policy, arguments->options);
    PrintReport(WithProgress(Tune, arguments->options), arguments->options.job, arguments->json);
  });
}

void AddSuggestCommand(CLI::App& app, const std::vector<std::string>& flags) {
  CLI::App& command =
      *app.add_subcommand("suggest", "Try the few pipelines that a policy thinks best");
  const auto arguments = std::make_shared<TuneArguments>();
  AddJobOptions(command, *arguments);
  command.get_option("--objective")->default_str("the policy's, or size");
  arguments->options.job.objective.clear();
  AddPolicyOption(command, arguments->policy, "A file from train, or a pretrained one")
      ->default_str("pretrained for the objective");
  command
      .add_option("--tries", arguments->tries, "Candidates to compile; 0 only prints the top one")
      ->capture_default_str();
  AddSeedOption(command, arguments->options.seed, "For a policy that draws its later tries");
  command.callback([arguments, &flags] {
    SuggestOptions options{
        .job = arguments->options.job, .tries = arguments->tries, .seed = arguments->options.seed};
    options.job.flags = flags;
    options.policy = ChoosePolicy(arguments->policy, options.job.objective);
    PrintReport(WithProgress(Suggest, options), options.job, arguments->json);
  });
}

void AddApplyCommand(CLI::App& app, const std::vector<std::string>& flags) {
  CLI::App& command = *app.add_subcommand("apply", "Run one pipeline on the unoptimised program");
  const auto arguments = std::make_shared<TuneArguments>();
  AddJobOptions(command, *arguments);
  command.add_option("--passes", arguments->passes, "As for opt -passes, or the names of actions")
      ->required();
  command.callback([arguments, &flags] {
    arguments->options.job.flags = flags;
    PrintReport(Apply(arguments->options.job, arguments->passes), arguments->options.job,
                arguments->json);
  });
}

}  // namespace passgym
