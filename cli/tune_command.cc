// `tune` and `apply`, which share their options and their report.

#include <unistd.h>

#include <csignal>
#include <format>
#include <iostream>
#include <memory>
#include <tuple>

#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "search/tune.h"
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
  command.add_option("PROGRAM", job.program, "A .c, .cpp, .ll or .bc file, or a dataset URI")
      ->required();
  command.add_option("--objective", job.objective, "One of " + Join(Names(Objectives()), ", "))
      ->capture_default_str();
  command.add_option("-o,--output", job.output, "Write the result: .o, .s, .ll or .bc")
      ->type_name("FILE");
  command.add_flag("--json", arguments.json, "Print one JSON object");
  command.add_option("--plugin", service.plugins, "Load an LLVM pass plugin (repeatable)")
      ->type_name("FILE")
      ->allow_extra_args(false);

  const std::string limits = "Limits";
  command
      .add_option_function<double>(
          "--timeout", [&service](double seconds) { service.timeout = Seconds(seconds); },
          "Seconds for one step")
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

void Print(const Report& report, const Arguments& arguments) {
  for (const std::string& note : report.notes) {
    std::cerr << std::format("passgym: note: {}: {}\n", report.program, note);
  }
  for (const Failure& failure : report.failures) {
    std::cerr << std::format("passgym: note: rejected a candidate: {}\n", failure.Summary());
  }
  if (arguments.json) {
    std::cout << report.ToJson() << '\n';
    return;
  }
  // The command fills a screen, so it goes first and the result stays in sight.
  std::cout << "To reproduce with stock tools:\n" << report.command << "\n\n";
  const auto row = [](std::string_view label, const std::string& text) {
    std::cout << std::format("{:<10} {}\n", label, text);
  };
  const std::string_view unit = report.objective->unit;
  const double saving = 100 * report.Saving();
  row("program", report.program);
  if (!report.actions.empty()) {
    row("pipeline", Join(report.actions, " "));
    row("searched", std::format("{} candidates{}", report.evaluations,
                                report.interrupted ? ", until interrupted" : ""));
  }
  row("clang -Oz", std::format("{} {}", report.baseline, unit));
  row("passgym", std::format("{} {} ({})", report.cost, unit,
                             saving == 0 ? "the same"
                                         : std::format("{:.1f}% {}", std::abs(saving),
                                                       saving > 0 ? "smaller" : "larger")));
  row("checked", report.checked ? "yes" : "no: the result was not run");
  if (const auto& output = arguments.options.job.output) row("wrote", *output);
}

Report TuneWithProgress(TuneOptions options) {
  ProgressBar bar;
  options.on_progress = [&bar](const SearchProgress& progress) {
    bar.Show(progress.fraction_done, std::format("{} tried, {} down to {}", progress.evaluations,
                                                 progress.baseline, progress.best));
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
      ->capture_default_str();
  command.add_option("--budget", options.budget, "Pipelines to try; unlimited with only --time")
      ->default_str(std::to_string(TuneOptions::kDefaultBudget));
  command.add_option_function<double>(
      "--time", [&options](double seconds) { options.time = Seconds(seconds); },
      "Seconds to search for");
  command.add_option("--seed", options.seed, "The same seed gives the same search")
      ->capture_default_str();
  command.add_option("--actions", arguments->actions, "default, passes, or a file of pipelines")
      ->type_name("SET|FILE")
      ->capture_default_str();
  command.callback([arguments, &flags] {
    arguments->options.job.flags = flags;
    arguments->options.actions = ReadActions(arguments->actions);
    Print(TuneWithProgress(arguments->options), *arguments);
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
    Print(Apply(arguments->options.job, arguments->passes), *arguments);
  });
}

}  // namespace passgym
