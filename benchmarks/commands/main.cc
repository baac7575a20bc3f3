// The timing commands of `passgym bench`, which starts this program with its own arguments.

#include "benchmarks/commands/commands.h"
#include "cli/entry.h"
#include "cli/interrupt.h"
#include "datasets/long_task.h"

int main(int argc, char** argv) {
  using namespace passgym;
  using namespace passgym::benchmarks;
  datasets::LongTask::Watch(cli::ThrowOnCtrlC);
  return cli::RunCommandLine(argc, argv, [](CLI::App& app, const std::vector<std::string>& flags) {
    app.name("passgym")->require_subcommand(1);
    CLI::App& bench = *app.add_subcommand("bench")->require_subcommand(1);
    AddBenchSpeedCommand(bench, flags);
    AddBenchSearchCommand(bench, flags);
    AddBenchSuggestCommand(bench, flags);
    AddBenchWorkersCommand(bench, flags);
    AddBenchScaleCommand(bench);
    AddBenchMemoryCommand(bench);
  });
}
