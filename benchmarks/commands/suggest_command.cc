#include <format>
#include <iostream>
#include <memory>

#include "benchmarks/commands/commands.h"
#include "benchmarks/commands/report.h"
#include "benchmarks/suggest_speed.h"
#include "cli/shared_options.h"

namespace passgym::benchmarks {
namespace {

void PrintRow(const SuggestSpeedRow& row) {
  std::cout << std::format("{:>8.1f}%{:>10.1f}%{:>10.0f}{:>12.0f}{:>7.1f}x{:>11.1f}{:>9.0f}  {}\n",
                           100 * (1 - row.top_ratio), 100 * (1 - row.ratio), 1e3 * row.clang,
                           1e3 * row.suggest, row.suggest / row.clang, 1e6 * row.one_inference,
                           1e6 * row.all_inference, row.program);
}

void PrintSuggestReport(const SuggestSpeedReport& report) {
  std::cout << std::format("The policy {}: savings of {}, and times\n\n", report.policy,
                           report.objective);
  std::cout << "top alone  suggested  clang ms  suggest ms   ratio  choice us   all us\n";
  for (const SuggestSpeedRow& row : report.rows) PrintRow(row);
  PrintRow(report.all);
}

}  // namespace

void AddBenchSuggestCommand(CLI::App& bench, const std::vector<std::string>& flags) {
  CLI::App& command = *bench.add_subcommand(
      "suggest", "Time suggest against plain clang, and price a policy's top pipeline");
  const auto options = std::make_shared<SuggestSpeedOptions>();
  command.footer("Words after -- go to clang.");
  command.add_option("PROGRAM", options->programs, "Files or dataset URIs")->required();
  command.add_option("--objective", options->objective, "As for suggest");
  cli::AddPolicyOption(command, options->policy, "As for suggest");
  command.add_option("--tries", options->tries, "As for suggest")->capture_default_str();
  command.add_option("--repeats", options->repeats, "Runs of each process")->capture_default_str();
  const auto measure = [&flags](SuggestSpeedOptions parsed) {
    parsed.flags = flags;
    return BenchmarkSuggestSpeed(parsed);
  };
  ReportWhenChosen(command, options, measure, PrintSuggestReport);
}

}  // namespace passgym::benchmarks
