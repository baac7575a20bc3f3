// `tune` and `apply`, which share most of their options.

#include <format>
#include <memory>

#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/print_report.h"
#include "cli/shared_options.h"
#include "search/apply.h"
#include "search/tune.h"
#include "service/support/progress_bar.h"
#include "service/support/text.h"

namespace passgym {
namespace {

struct Arguments {
  TuneOptions options;
  std::string actions = "default";
  std::string passes;
  bool json = false;
};

void AddJobOptions(CLI::App& command, Arguments& arguments) {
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

Report TuneWithProgress(TuneOptions options) {
  ProgressBar bar;
  options.on_progress = [&bar, &objective = FindObjective(options.job.objective)](
                            const SearchProgress& progress) {
    bar.Show(progress.fraction_done, std::format("{} tried, {} down to {}", progress.evaluations,
                                                 CostText(progress.baseline, objective),
                                                 CostText(progress.best, objective)));
  };
  options.interrupted = WasInterrupted;
  CatchInterrupt();
  return Tune(options);
}

}  // namespace

void AddTuneCommand(CLI::App& app, const std::vector<std::string>& flags) {
  CLI::App& command = *app.add_subcommand("tune", "Search for a pipeline that beats the baseline");
  const auto arguments = std::make_shared<Arguments>();
  TuneOptions& options = arguments->options;
  AddJobOptions(command, *arguments);
  command.add_option("--strategy", options.strategy, "One of " + Join(Names(Strategies()), ", "))
      ->default_str(std::format("{} for size, {} for speed", DefaultStrategy(Goal::kSize),
                                DefaultStrategy(Goal::kSpeed)));
  AddSearchOptions(command, options, arguments->actions);
  command.add_option("--seed", options.seed, "The same seed gives the same search")
      ->capture_default_str();
  command.add_option("--jobs", options.jobs, "Candidates to compile side by side")
      ->capture_default_str();
  command.callback([arguments, &flags] {
    arguments->options.job.flags = flags;
    arguments->options.actions = ReadActions(arguments->actions);
    PrintReport(TuneWithProgress(arguments->options), arguments->options.job, arguments->json);
  });
}

void AddApplyCommand(CLI::App& app, const std::vector<std::string>& flags) {
  CLI::App& command = *app.add_subcommand("apply", "Run one pipeline on the unoptimised program");
  const auto arguments = std::make_shared<Arguments>();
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
