#include <format>
#include <iostream>
#include <memory>

#include "base/text.h"
#include "benchmarks/commands/commands.h"
#include "benchmarks/commands/report.h"
#include "benchmarks/workers.h"
#include "cli/shared_options.h"

namespace passgym::benchmarks {
namespace {

void PrintWorkersReport(const WorkersReport& report) {
  std::cout << std::format("{} on {}, {} of {} random steps, {}, LLVM {}\n\n",
                           base::Count(report.environments, "environment"),
                           base::Count(report.programs.size(), "program"),
                           base::Count(report.one.seconds_by_repeat.size(), "repeat"),
                           report.steps_per_repeat, base::Count(report.cores, "core"), report.llvm);
  std::cout << std::format("{:>7}{:>19}{:>8}\n", "workers", "steps per second", "busy");
  for (const WorkersRow& row : {report.one, report.several}) {
    std::cout << std::format("{:>7}{:>19.0f}{:>7.0f}%\n", row.workers, row.steps_per_second,
                             100 * row.busy_fraction);
  }
  std::cout << std::format("\nratio {:.2f}x\n", report.ratio());
}

}  // namespace

void AddBenchWorkersCommand(CLI::App& bench, const std::vector<std::string>& flags) {
  CLI::App& command =
      *bench.add_subcommand("workers", "Time a vector environment with one worker and several");
  const auto options = std::make_shared<WorkersOptions>();
  command.footer("Words after -- go to clang.");
  command.add_option("PROGRAM", options->programs, "By default, one kernel of each family");
  command.add_option("--workers", options->workers, "By default, one for each core");
  command.add_option("--envs", options->environments, "Environments, given the programs in turn")
      ->capture_default_str();
  command.add_option("--repeats", options->repeats, "Random episodes in each environment")
      ->capture_default_str();
  command.add_option("--objective", options->objective, "What the rewards measure")
      ->capture_default_str();
  command.add_option("--actions", options->actions, "A set or a file of actions")
      ->capture_default_str();
  cli::AddSeedOption(command, options->seed, "Picks the actions");
  const auto measure = [&flags](WorkersOptions parsed) {
    parsed.flags = flags;
    return BenchmarkWorkers(parsed);
  };
  ReportWhenChosen(command, options, measure, PrintWorkersReport);
}

}  // namespace passgym::benchmarks
