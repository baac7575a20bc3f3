// `tune` and `apply`, which share most of their options.

#include <unistd.h>

#include <csignal>
#include <format>
#include <memory>
#include <tuple>

#include "cli/commands.h"
#include "cli/print_report.h"
#include "search/apply.h"
#include "search/tune.h"
#include "service/api/tolerance.h"
#include "service/support/progress_bar.h"
#include "service/support/text.h"

namespace passgym {
namespace {

volatile std::sig_atomic_t interrupted = 0;

// A second Ctrl-C ends the program at once.
void NoteInterrupt(int signal) {
  constexpr std::string_view kNote = "\npassgym: finishing; Ctrl-C again quits at once\n";
  std::ignore = write(STDERR_FILENO, kNote.data(), kNote.size());
  interrupted = 1;
  std::signal(signal, SIG_DFL);
}

struct Arguments {
  TuneOptions options;
  std::string actions = "default";
  std::string passes;
  bool json = false;
};

void AddJobOptions(CLI::App& command, Arguments& arguments) {
  JobOptions& job = arguments.options.job;
  ServiceOptions& service = job.service;
  command.footer("Words after -- go to clang, as in: -- -Iinclude -DNDEBUG");
  command
      .add_option("PROGRAM", job.program,
                  "A .c, .cpp, .ll or .bc file, a .toml manifest, or a dataset URI")
      ->required();
  command.add_option("--objective", job.objective, "One of " + Join(Names(Objectives()), ", "))
      ->capture_default_str();
  command.add_option("-o,--output", job.output, "Write the result: .o, .s, .ll or .bc")
      ->type_name("FILE");
  command.add_flag("--json", arguments.json, "Print one JSON object");
  command.add_option("--plugin", service.plugins, "Load an LLVM pass plugin (repeatable)")
      ->type_name("FILE")
      ->allow_extra_args(false);

  Liberties& liberties = job.liberties;
  command.add_flag("--specialize,!--no-specialize", liberties.specialize,
                   "Use the cases' argument values and a profile of their runs (on for speed)");
  command.add_flag("--fast-math{fast}", liberties.fast_math,
                   "Let floats change; --fast-math=reassoc,nsz picks among LLVM's flags");
  command
      .add_option("--tolerance", liberties.tolerance,
                  "How far floats may then be from the baseline's")
      ->default_str(std::format("{}", kDefaultTolerance));

  const std::string limits = "Limits";
  command
      .add_option_function<double>(
          "--timeout", [&service](double seconds) { service.timeout = Seconds(seconds); },
          "Seconds for one step, or one run of the program")
      ->default_str(std::format("{}", service.timeout.count()))
      ->group(limits);
  command.add_option("--memory-mb", service.memory_mb, "Memory for the compiler service")
      ->capture_default_str()
      ->group(limits);
  command.add_option("--cache-mb", service.cache_mb, "Memory for remembered work")
      ->capture_default_str()
      ->group(limits);
  command.add_option("--max-growth", service.max_growth, "Factor by which a module may grow")
      ->capture_default_str()
      ->group(limits);
}

Report TuneWithProgress(TuneOptions options) {
  ProgressBar bar;
  options.on_progress = [&bar, &objective = FindObjective(options.job.objective)](
                            const SearchProgress& progress) {
    bar.Show(progress.fraction_done, std::format("{} tried, {} down to {}", progress.evaluations,
                                                 CostText(progress.baseline, objective),
                                                 CostText(progress.best, objective)));
  };
  options.interrupted = [] { return interrupted != 0; };
  std::signal(SIGINT, NoteInterrupt);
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
  command.add_option("--budget", options.budget, "Pipelines to try; unlimited with only --time")
      ->default_str(std::to_string(TuneOptions::kDefaultBudget));
  command.add_option_function<double>(
      "--time", [&options](double seconds) { options.time = Seconds(seconds); },
      "Seconds to search for");
  command.add_option("--seed", options.seed, "The same seed gives the same search")
      ->capture_default_str();
  command.add_option("--jobs", options.jobs, "Candidates to compile side by side")
      ->capture_default_str();
  command.add_option("--actions", arguments->actions, "default, passes, or a file of pipelines")
      ->type_name("SET|FILE")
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
