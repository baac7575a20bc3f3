#include <unistd.h>

#include "base/errors.h"
#include "base/files.h"
#include "cli/commands.h"
#include "cli/entry.h"
#include "cli/interrupt.h"
#include "datasets/long_task.h"
#include "service/client/installation.h"

namespace passgym::cli {
namespace {

std::string TrainerPath() try {
  return service::InstalledFile("bin/passgym-train");
} catch (const base::ToolchainError&) {
  throw base::ToolchainError(
      "training needs LibTorch, and this passgym was built without it. Install micromamba, which "
      "brings it, and in passgym's source run `./run passgym train`, or `pip install . -C "
      "cmake.define.PASSGYM_TRAIN=ON`");
}

// Training is another program, because LibTorch is slow to load. It parses its own options.
void AddTrainCommand(CLI::App& app, char** argv) {
  app.add_subcommand("train", "Train a policy for suggest")->preparse_callback([argv](size_t) {
    std::string path = TrainerPath();
    argv[1] = path.data();
    base::CheckSystemCall(execv(path.c_str(), argv + 1), path);
  });
}

// A command that another of our programs carries out, given all of the arguments.
void AddProgram(CLI::App& parent, const std::string& name, const std::string& help,
                const char* program, char** argv) {
  parent.add_subcommand(name, help)->preparse_callback([program, argv](size_t) {
    std::string path = service::InstalledFile(program);
    argv[0] = path.data();
    base::CheckSystemCall(execv(path.c_str(), argv), path);
  });
}

}  // namespace
}  // namespace passgym::cli

int main(int argc, char** argv) {
  using namespace passgym;
  using namespace passgym::cli;
  datasets::LongTask::Watch(ThrowOnCtrlC);
  return RunCommandLine(argc, argv, [argv](CLI::App& app, const std::vector<std::string>& flags) {
    app.name("passgym")->description("Finds LLVM pass pipelines that beat clang -Oz and -O3.");
    app.set_version_flag("--version", "passgym " + std::string(service::Version()));
    app.require_subcommand(0, 1);
    AddTuneCommand(app, flags);
    AddSuggestCommand(app, flags);
    AddApplyCommand(app, flags);
    AddProjectCommand(app, flags);
    AddFlagsCommand(app);
    AddProgram(app, "cargo", "Run cargo, and build with passgym.toml", "bin/passgym-cargo", argv);
    AddProgram(app, "track", "Watch what compilers make of functions", "bin/passgym-track", argv);
    AddTrainCommand(app, argv);
    CLI::App& bench = *app.add_subcommand("bench", "Run a benchmark")->require_subcommand(1);
    AddStrategiesCommand(bench, flags);
    AddValidateCommand(bench, flags);
    AddLeaderboardCommand(bench, flags);
    for (const auto& [name, help] :
         {std::pair("speed", "Time steps through passgym, bare LLVM and opt processes"),
          {"search", "Time a size search against opt and llc processes"},
          {"suggest", "Time suggest against plain clang, and price a policy's top pipeline"},
          {"workers", "Time a vector environment with one worker and several"},
          {"scale", "Time and memory of steps as a generated module grows"},
          {"memory", "Resident memory over many random steps"}})
      AddProgram(bench, name, help, "bin/passgym-bench", argv);
    AddDatasetCommand(app);
    AddDoctorCommand(app);
  });
}
