#include <format>
#include <iostream>
#include <memory>

#include "base/cores.h"
#include "base/progress_bar.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/entry.h"
#include "cli/interrupt.h"
#include "cli/launcher_options.h"
#include "cli/shared_options.h"
#include "driver/project/project.h"
#include "driver/project/status.h"
#include "search/policies.h"

namespace passgym::cli {
namespace {

struct ProjectArguments {
  driver::ProjectOptions options;
  std::optional<std::string> policy;
  bool json = false;
};

driver::ProjectReport TuneWithProgress(driver::ProjectOptions options) {
  base::ProgressBar bar;
  options.on_progress = [&bar](double done, const std::string& stage) { bar.Show(done, stage); };
  options.heartbeat = [] {
    if (WasInterrupted()) throw base::Error("interrupted. Finished files are remembered");
  };
  CatchInterrupt();
  return driver::TuneProject(std::move(options));
}

void AddOptions(CLI::App& command, ProjectArguments& arguments) {
  driver::ProjectOptions& options = arguments.options;
  search::TuneOptions& tune = options.tune;
  command
      .add_option(
          "INPUT", options.inputs,
          "compile_commands.json or its directory, a directory with a Makefile or Cargo.toml, "
          "or programs and datasets")
      ->default_str(".");
  command.add_option("-o,--output", options.output, "The configuration to write")
      ->type_name("FILE")
      ->default_str("passgym.toml");
  command.add_option("--report", options.report, "The page to write")
      ->type_name("FILE")
      ->default_str("passgym-report.html");
  command.add_flag("--json", arguments.json, "Print one JSON object");
  command.add_option("--build", options.build, "Builds the project through the launcher")
      ->type_name("COMMAND")
      ->default_str("make, for a Makefile");
  command
      .add_option("--check", options.check, "The project's tests; a file that breaks them reverts")
      ->type_name("COMMAND");
  command.add_option("--bench", options.bench, "What to time, for --objective runtime")
      ->type_name("COMMAND");
  command
      .add_option("--runner", options.runner,
                  "Runs --check and --bench on a device, or stands at {runner}")
      ->type_name("PREFIX");
  command.add_flag("--in-place", options.in_place,
                   "Build trials in the tree itself, not in a copy");
  command.add_flag("--profile", options.profile, "First collect a profile with --bench");
  command.add_flag("--shared", options.shared, "Find one setting for all");
  command.add_option("--try-flag", options.flags_to_try, "Flags for clang to try too (repeatable)")
      ->type_name("FLAGS")
      ->allow_extra_args(false);
  command
      .add_option("--budget", tune.budget, "Pipelines to try on each file, or builds with --bench")
      ->default_str(std::format("{}, or {}", search::TuneOptions::kDefaultBudget,
                                driver::ProjectOptions::kDefaultBuilds));
  command.add_option_function<double>(
      "--time", [&tune](double seconds) { tune.time = base::Seconds(seconds); },
      "Seconds to search each file for");
  AddPolicyOption(command, arguments.policy,
                  "Starts each search: a file, a pretrained one, or none");
  AddSeedOption(command, tune.seed, "The same seed gives the same search");
  tune.jobs = base::UsableCores();
  command.add_option("--jobs", tune.jobs, "Files to tune side by side")->capture_default_str();
  command.add_option("--programs", options.programs, "Programs to take of a generated dataset")
      ->capture_default_str();
  AddRayOption(command, options.cluster)->excludes("--bench");
  AddProblemOptions(command, tune.job);
}

void AddStatus(CLI::App& project) {
  CLI::App& command = *project.add_subcommand(
      "status", "List the entries of passgym.toml that are stale or unused");
  const auto path = std::make_shared<std::string>(".");
  command.add_option("CONFIG", *path, "The configuration, or a directory at or below it")
      ->capture_default_str();
  const auto json = std::make_shared<bool>(false);
  command.add_flag("--json", *json, "Print one JSON object");
  command.callback([path, json] {
    const driver::ProjectStatus status = driver::StatusOf(*path);
    for (const std::string& note : status.notes) Note(note);
    std::cout << (*json ? status.ToJson() : status.ToText());
    if (!status.findings.empty()) throw CLI::RuntimeError(1);
  });
}

}  // namespace

void AddProjectCommand(CLI::App& app, const std::vector<std::string>& flags) {
  CLI::App& project =
      *app.add_subcommand("project", "Work on a whole build")->require_subcommand(1);
  CLI::App& command =
      *project.add_subcommand("tune", "Tune every file, and write passgym.toml for passgym-cc");
  AddStatus(project);
  const auto arguments = std::make_shared<ProjectArguments>();
  AddOptions(command, *arguments);
  command.callback([arguments, &flags] {
    search::TuneOptions& tune = arguments->options.tune;
    tune.job.flags = flags;
    ReadLauncherOptionsFromEnvironment(arguments->options.launcher);
    tune.policy = search::SeedingPolicy(arguments->policy, tune);
    const driver::ProjectReport report = TuneWithProgress(arguments->options);
    for (const std::string& note : report.notes) Note(note);
    if (arguments->json) {
      std::cout << report.ToJson() << '\n';
      return;
    }
    for (const report::TextTable& table : report.Tables(search::kRowsOnTerminal))
      std::cout << table.ToText() << '\n';
    std::cout << std::format("{}\nwrote {} and {}\n", base::Join(report.Summary(), "\n"),
                             report.config, report.page);
  });
}

}  // namespace passgym::cli
