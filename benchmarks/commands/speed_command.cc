#include <format>
#include <iostream>
#include <memory>

#include "benchmarks/commands/commands.h"
#include "benchmarks/commands/report.h"
#include "benchmarks/speed.h"
#include "cli/shared_options.h"

namespace passgym::benchmarks {
namespace {

void PrintSpeedReport(const SpeedReport& report) {
  std::cout << std::format("{} programs, {} random steps on each, LLVM {}\n\n",
                           report.programs.size(), report.steps_per_program, report.llvm);
  std::cout << std::format("{:<40}{:>12}{:>18}{:>17}\n", "", "us per step", "faster than opt",
                           "time over floor");
  for (const SpeedRow& row : report.rows) {
    std::cout << std::format("{:<40}{:>12.1f}{:>17.1f}x{:>16.3f}x\n", row.description,
                             1e6 * row.seconds_per_step, row.speedup_over_opt, row.time_over_floor);
  }
}

}  // namespace

void AddBenchSpeedCommand(CLI::App& bench, const std::vector<std::string>& flags) {
  CLI::App& speed =
      *bench.add_subcommand("speed", "Time steps through passgym, bare LLVM and opt processes");
  const auto options = std::make_shared<SpeedOptions>(SpeedOptions{.python = "python3"});
  speed.footer("Words after -- go to clang.");
  speed.add_option("PROGRAM", options->programs, "By default, one kernel of each family");
  speed.add_option("--actions", options->actions, "default, passes, or a file of pipelines")
      ->type_name("SET|FILE")
      ->capture_default_str();
  speed.add_option("--episodes", options->episodes, "Random episodes of 45 steps on each program")
      ->capture_default_str();
  cli::AddSeedOption(speed, options->seed, "Picks the actions");
  speed.add_option("--python", options->python, "An interpreter that can import passgym")
      ->capture_default_str();
  const CLI::Option* no_python =
      speed.add_flag("--no-python")->description("Time passgym from C++ only");
  const auto measure = [no_python, &flags](SpeedOptions parsed) {
    parsed.flags = flags;
    if (no_python->as<bool>()) parsed.python.clear();
    return BenchmarkSpeed(parsed);
  };
  ReportWhenChosen(speed, options, measure, PrintSpeedReport);
}

}  // namespace passgym::benchmarks
