// `bench scale` and `bench memory`: what grows with the module, and what with the number of steps.

#include <format>
#include <iostream>
#include <memory>

#include "benchmarks/commands/commands.h"
#include "benchmarks/commands/report.h"
#include "benchmarks/memory.h"
#include "benchmarks/scale.h"
#include "cli/shared_options.h"

namespace passgym::benchmarks {
namespace {

constexpr double kMegabyte = 1 << 20;

void PrintScale(const ScaleReport& report) {
  std::cout << std::format("The same {} random steps on each module, cache off, LLVM {}\n",
                           report.steps_per_module, report.llvm);
  for (const ScaleSeries& series : report.series) {
    std::cout << std::format("\n{}\n", series.name)
              << "instructions  ms per step  floor's ms  time over floor  peak MB  floor's MB\n";
    for (const auto& [instructions, row] : series.points) {
      std::cout << std::format("{:>12}{:>13.2f}{:>12.2f}{:>16.2f}x{:>9.1f}{:>12.1f}\n",
                               instructions, 1e3 * row.seconds_per_step,
                               1e3 * row.floor_seconds_per_step,
                               row.seconds_per_step / row.floor_seconds_per_step,
                               row.bytes / kMegabyte, row.floor_bytes / kMegabyte);
    }
    const ScaleFigures& fit = series.exponents;
    std::cout << std::format("{:>12}{:>13.2f}{:>12.2f}{:>26.2f}{:>12.2f}\n", "exponent",
                             fit.seconds_per_step, fit.floor_seconds_per_step, fit.bytes,
                             fit.floor_bytes);
  }
}

void PrintMemory(const MemoryReport& report) {
  const int steps = report.samples.back().steps;
  std::cout << std::format(
      "{} random steps on {} kernels, LLVM {}\n{:.0f}% never taken before; failed steps: {}; "
      "starts of the service: {}\n\n",
      steps, report.kernels, report.llvm, 100.0 * report.new_steps / steps, report.failed_steps,
      report.service_starts);
  const auto print = [](const std::string& label, const MemorySample& sample) {
    std::cout << std::format("{:>16}{:>12.1f}{:>12.1f}\n", label,
                             static_cast<double>(sample.client_bytes) / kMegabyte,
                             static_cast<double>(sample.service_bytes) / kMegabyte);
  };
  std::cout << std::format("{:>16}{:>12}{:>12}\n", "steps", "client MB", "service MB");
  const size_t stride = report.samples.size() / 10;
  for (size_t i = stride - 1; i < report.samples.size(); i += stride) {
    print(std::to_string(report.samples[i].steps), report.samples[i]);
  }
  print("after warm-up", report.warm);
  print("at the end", report.end);
  std::cout << std::format("{:>16}{:>11.3f}x{:>11.3f}x\n", "ratio",
                           report.Ratio(&MemorySample::client_bytes),
                           report.Ratio(&MemorySample::service_bytes));
}

void AddActionOptions(CLI::App& command, std::string& actions, uint64_t& seed) {
  command.add_option("--actions", actions, "default, passes, or a file of pipelines")
      ->type_name("SET|FILE");
  cli::AddSeedOption(command, seed, "Picks the actions");
}

}  // namespace

void AddBenchScaleCommand(CLI::App& bench) {
  CLI::App& command =
      *bench.add_subcommand("scale", "Time and memory of steps as a generated module grows");
  const auto options = std::make_shared<ScaleOptions>();
  command.option_defaults()->always_capture_default();
  command.add_option("--sizes", options->sizes, "In instructions, with commas")->delimiter(',');
  command.add_option("--episodes", options->episodes, "Random episodes of 45 steps on each module");
  AddActionOptions(command, options->actions, options->seed);
  ReportWhenChosen(command, options, BenchmarkScale, PrintScale);
}

void AddBenchMemoryCommand(CLI::App& bench) {
  CLI::App& command = *bench.add_subcommand("memory", "Resident memory over many random steps");
  const auto options = std::make_shared<MemoryOptions>();
  command.option_defaults()->always_capture_default();
  command.add_option("--steps", options->steps, "In all");
  command.add_option("--objective", options->objective, "That rewards each step");
  command.add_option("--cache-mb", options->cache_mb, "Memory for remembered work");
  AddActionOptions(command, options->actions, options->seed);
  ReportWhenChosen(command, options, BenchmarkMemory, PrintMemory);
}

}  // namespace passgym::benchmarks
