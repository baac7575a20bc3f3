#include <filesystem>
#include <format>
#include <iostream>
#include <memory>

#include "base/text.h"
#include "benchmarks/commands/commands.h"
#include "benchmarks/commands/report.h"
#include "benchmarks/search_speed.h"
#include "cli/shared_options.h"

namespace passgym::benchmarks {
namespace {

void PrintRow(const SearchSpeedRow& row) {
  const std::string name = row.program.starts_with("dataset://")
                               ? row.program
                               : std::filesystem::path(row.program).filename().string();
  std::cout << std::format("{:>10}{:>10}{:>10.1f}{:>9.1f}{:>8.2f}x{:>11.2f}x{:>12}  {}\n",
                           row.candidates, row.rejected, row.search_rate, row.stock_rate,
                           row.search_rate / row.stock_rate, row.tune_rate / row.stock_rate,
                           std::format("{}/{}", row.same_size, row.compared), name);
}

void PrintSearchReport(const SearchSpeedReport& report) {
  std::cout << std::format("Size search against opt and llc processes, LLVM {}\n\n", report.llvm);
  std::cout << "candidates  rejected  search/s  stock/s   faster  whole tune   same size\n";
  for (const SearchSpeedRow& row : report.rows) PrintRow(row);
  PrintRow(report.all);
}

}  // namespace

void AddBenchSearchCommand(CLI::App& bench, const std::vector<std::string>& flags) {
  CLI::App& command =
      *bench.add_subcommand("search", "Time a size search against opt and llc processes");
  const auto options = std::make_shared<SearchSpeedOptions>();
  command.footer("Words after -- go to clang.");
  command.add_option("PROGRAM", options->programs, "Files or dataset URIs")->required();
  command.add_option("--strategy", options->strategy,
                     "One of " + base::Join(base::Names(search::Strategies()), ", "));
  command.add_option("--budget", options->budget, "Candidates on each program")
      ->capture_default_str();
  command.add_option("--sample", options->sample, "How many of them opt and llc compile")
      ->capture_default_str();
  cli::AddSeedOption(command, options->seed, "For the search");
  const auto measure = [&flags](SearchSpeedOptions parsed) {
    parsed.flags = flags;
    return BenchmarkSearchSpeed(parsed);
  };
  ReportWhenChosen(command, options, measure, PrintSearchReport);
}

}  // namespace passgym::benchmarks
