#include <unistd.h>

#include "cli/commands.h"
#include "cli/entry.h"
#include "cli/interrupt.h"
#include "datasets/long_task.h"
#include "service/client/installation.h"
#include "service/support/errors.h"
#include "service/support/files.h"

namespace passgym {
namespace {

std::string TrainerPath() try {
  return InstalledFile("bin/passgym-train");
} catch (const ToolchainError&) {
  throw ToolchainError(
      "training needs LibTorch, and this passgym was built without it. Install micromamba, which "
      "brings it, and in passgym's source run `./run passgym train`, or `pip install . -C "
      "cmake.define.PASSGYM_TRAIN=ON`");
}

// Training is another program, because LibTorch is slow to load. It parses its own options.
void AddTrainCommand(CLI::App& app, char** argv) {
  app.add_subcommand("train", "Train a policy for suggest")->preparse_callback([argv](size_t) {
    std::string path = TrainerPath();
    argv[1] = path.data();
    CheckSystemCall(execv(path.c_str(), argv + 1), path);
  });
}

}  // namespace
}  // namespace passgym

int main(int argc, char** argv) {
  using namespace passgym;
  LongTask::Watch(ThrowOnCtrlC);
  return RunCommandLine(argc, argv, [argv](CLI::App& app, const std::vector<std::string>& flags) {
    app.name("passgym")->description("Finds LLVM pass pipelines that beat clang -Oz and -O3.");
    app.set_version_flag("--version", "passgym " + std::string(Version()));
    app.require_subcommand(0, 1);
    AddTuneCommand(app, flags);
    AddSuggestCommand(app, flags);
    AddApplyCommand(app, flags);
    AddProjectCommand(app, flags);
    AddTrackCommand(app, flags);
    AddTrainCommand(app, argv);
    CLI::App& bench = *app.add_subcommand("bench", "Run a benchmark")->require_subcommand(1);
    AddStrategiesCommand(bench, flags);
    AddValidateCommand(bench, flags);
    AddBenchSpeedCommand(bench, flags);
    AddBenchSearchCommand(bench, flags);
    AddBenchSuggestCommand(bench, flags);
    AddBenchWorkersCommand(bench, flags);
    AddBenchScaleCommand(bench);
    AddBenchMemoryCommand(bench);
    AddDatasetCommand(app);
    AddDoctorCommand(app);
  });
}
