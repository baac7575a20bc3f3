// `tune`, `suggest` and `apply`, which share most of their options.

#include <format>
#include <iostream>
#include <memory>

#include "base/progress_bar.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/print_report.h"
#include "cli/shared_options.h"
#include "search/apply.h"
#include "search/cluster/tune_task.h"
#include "search/plan_file.h"
#include "search/policies.h"
#include "search/suggest.h"
#include "search/tune.h"

namespace passgym::cli {
namespace {

struct TuneArguments {
  search::TuneOptions options;
  std::vector<std::string> more_inputs;
  std::string actions = "default";
  std::optional<std::string> passes;
  std::optional<std::filesystem::path> plan;
  std::optional<std::string> policy;
  std::optional<search::ClusterOptions> cluster;
  int tries = search::SuggestOptions::kDefaultTries;
  bool json = false;
  bool verbose = false;
};

void AddJobOptions(CLI::App& command, TuneArguments& arguments) {
  search::JobOptions& job = arguments.options.job;
  job.caches_plan = true;
  command
      .add_option("PROGRAM", job.program,
                  "A .c, .cpp, .ll or .bc file, a .toml manifest, or a dataset URI")
      ->required();
  command.add_option("INPUTS", arguments.more_inputs,
                     "With -flto: more sources, objects and archives");
  command
      .add_option("-o,--output", job.output,
                  "Write the result: .o, .s, .ll or .bc, or the linked file")
      ->type_name("FILE");
  command.add_flag("--json", arguments.json, "Print one JSON object");
  AddProblemOptions(command, job);
}

// The library takes a link's other inputs among the flags, as clang does.
std::vector<std::string> InputsAndFlags(const TuneArguments& arguments,
                                        const std::vector<std::string>& flags) {
  std::vector<std::string> words = arguments.more_inputs;
  if (!words.empty() && service::LtoKindOf(flags) == service::LtoKind::kNone)
    throw base::InputError(
        words.front() + ": a second input needs `-- -flto`, or a manifest that lists the sources");
  base::Append(words, flags);
  return words;
}

void AddVerboseOption(CLI::App& command, TuneArguments& arguments) {
  command.add_flag("-v,--verbose", arguments.verbose,
                   "Show each candidate, and its cost or why it was rejected");
}

template <typename Options>
search::Report WithProgress(search::Report (*search)(const Options&), Options options,
                            bool verbose) {
  base::ProgressBar bar;
  options.on_progress = [&bar, &objective = env::FindObjective(options.job.objective)](
                            const search::SearchProgress& progress) {
    bar.Show(progress.fraction_done, std::format("{} tried, {} down to {}", progress.evaluations,
                                                 env::CostText(progress.baseline, objective),
                                                 env::CostText(progress.best, objective)));
  };
  if (verbose) {
    options.on_progress = nullptr;
    options.on_candidate = [](const std::string& line) { std::cerr << line << '\n'; };
  }
  options.interrupted = WasInterrupted;
  CatchInterrupt();
  return search(options);
}

}  // namespace

void AddTuneCommand(CLI::App& app, const std::vector<std::string>& flags) {
  CLI::App& command = *app.add_subcommand("tune", "Search for a plan that beats the baseline");
  const auto arguments = std::make_shared<TuneArguments>();
  search::TuneOptions& options = arguments->options;
  AddJobOptions(command, *arguments);
  command
      .add_option("--strategy", options.strategy,
                  "One of " + base::Join(base::Names(search::Strategies()), ", "))
      ->default_str(std::format("{} for size, {} for speed",
                                search::DefaultStrategy(plan::Goal::kSize),
                                search::DefaultStrategy(plan::Goal::kSpeed)));
  AddPolicyOption(command, arguments->policy,
                  "Try its best candidates first: a file, a pretrained one, or none")
      ->default_str("pretrained, without --strategy and --actions");
  AddSearchOptions(command, options, arguments->actions);
  AddSeedOption(command, options.seed, "The same seed gives the same search");
  AddTraceOption(command, options.trace);
  command
      .add_option("--decision-log", options.decision_log,
                  "Write what each move was worth, as JSON Lines")
      ->type_name("FILE");
  AddVerboseOption(command, *arguments);
  command.add_option("--jobs", options.jobs, "Candidates to compile side by side")
      ->capture_default_str();
  AddRayOption(command, arguments->cluster);
  command.callback([arguments, &flags] {
    std::optional<search::Cluster> cluster;
    if (arguments->cluster) {
      cluster.emplace(*arguments->cluster, arguments->options.jobs, base::Heartbeat());
      search::SendPartsTo(*cluster, arguments->options);
    }
    arguments->options.job.flags = InputsAndFlags(*arguments, flags);
    arguments->options.actions = env::ReadActions(arguments->actions);
    arguments->options.policy = search::SeedingPolicy(arguments->policy, arguments->options);
    PrintReport(WithProgress(search::Tune, arguments->options, arguments->verbose),
                arguments->options.job, arguments->json);
  });
}

void AddSuggestCommand(CLI::App& app, const std::vector<std::string>& flags) {
  CLI::App& command = *app.add_subcommand("suggest", "Try the few plans that a policy thinks best");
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
  AddVerboseOption(command, *arguments);
  command.callback([arguments, &flags] {
    search::SuggestOptions options{
        .job = arguments->options.job, .tries = arguments->tries, .seed = arguments->options.seed};
    options.job.flags = InputsAndFlags(*arguments, flags);
    options.policy = search::ChoosePolicy(arguments->policy, options.job.objective);
    PrintReport(WithProgress(search::Suggest, options, arguments->verbose), options.job,
                arguments->json);
  });
}

void AddApplyCommand(CLI::App& app, const std::vector<std::string>& flags) {
  CLI::App& command =
      *app.add_subcommand("apply", "Run one plan or pipeline on the unoptimised program");
  const auto arguments = std::make_shared<TuneArguments>();
  AddJobOptions(command, *arguments);
  CLI::Option* passes = command.add_option("--passes", arguments->passes,
                                           "As for opt -passes, or the names of actions");
  command.add_option("--plan", arguments->plan, "A plan as JSON, or a report of tune or suggest")
      ->type_name("FILE")
      ->excludes(passes);
  command.callback([arguments, &flags, passes] {
    if (passes->count() == 0 && !arguments->plan)
      throw base::InputError("--passes or --plan is required. See --help.");
    search::JobOptions& job = arguments->options.job;
    job.flags = InputsAndFlags(*arguments, flags);
    PrintReport(arguments->plan ? search::Apply(job, search::ReadPlan(*arguments->plan))
                                : search::Apply(job, arguments->passes.value_or("")),
                job, arguments->json);
  });
}

}  // namespace passgym::cli
