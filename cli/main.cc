#include <algorithm>
#include <csignal>
#include <iostream>
#include <string_view>

#include "cli/commands.h"
#include "service/client/installation.h"
#include "service/support/errors.h"

namespace passgym {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

int Run(int argc, char** argv) {
  std::signal(SIGCHLD, SIG_DFL);  // Whoever started us may have ignored it.
  char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
  const std::vector<std::string> flags(std::min(dashes + 1, argv + argc), argv + argc);

  CLI::App app("Finds LLVM pass pipelines that beat clang -Oz and -O3.", "passgym");
  app.set_version_flag("--version", "passgym " + std::string(Version()));
  app.require_subcommand(0, 1);
  AddTuneCommand(app, flags);
  AddApplyCommand(app, flags);
  CLI::App& bench = *app.add_subcommand("bench", "Run a benchmark")->require_subcommand(1);
  AddStrategiesCommand(bench, flags);
  AddValidateCommand(bench, flags);
  AddBenchSpeedCommand(bench, flags);
  AddBenchSearchCommand(bench, flags);
  AddBenchWorkersCommand(bench, flags);
  AddBenchScaleCommand(bench);
  AddBenchMemoryCommand(bench);
  AddDatasetCommand(app);
  AddDoctorCommand(app);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::RuntimeError&) {
    return kFailed;
  } catch (const CLI::ExtrasError& error) {
    throw InputError(std::string(error.what()) + "\nFlags for clang go after --. See --help.");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kWrongUsage;
  }
  if (!std::cout.flush()) throw Error("cannot write to standard output");
  return 0;
}

}  // namespace
}  // namespace passgym

int main(int argc, char** argv) try {
  return passgym::Run(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "passgym: " << error.what() << '\n';
  const bool wrong_usage = dynamic_cast<const passgym::InputError*>(&error) != nullptr;
  return wrong_usage ? passgym::kWrongUsage : passgym::kFailed;
}
