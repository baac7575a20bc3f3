#include "driver/project/workplace.h"

#include <fcntl.h>
#include <sys/file.h>

#include <set>
#include <thread>

#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "driver/config.h"
#include "search/follow_policy.h"
#include "service/client/clang.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;
using enum Workplace::Kind;

constexpr const char* kDatabaseName = "compile_commands.json";

bool HasMakefile(const fs::path& directory) {
  return std::ranges::any_of(std::array{"GNUmakefile", "makefile", "Makefile"},
                             [&](const char* name) { return fs::exists(directory / name); });
}

void Require(bool holds, const std::string& message) {
  if (!holds) throw base::InputError(message);
}

void CheckOptions(const ProjectOptions& options, Workplace::Kind kind) {
  const search::TuneOptions& tune = options.tune;
  const bool is_timed = options.objective().IsTimed();
  const bool has_bench = !options.bench.empty();
  base::CheckJobs(tune.jobs);
  tune.job.liberties.Validate();
  if (tune.policy) search::CheckPolicySuits(*tune.policy, options.objective());
  Require(tune.budget.value_or(0) >= 0, "the budget cannot be negative");
  Require(!tune.time || tune.time->count() > 0, "the time must be above 0");
  Require(!tune.time || !has_bench,
          "--time is for each file's search; with --bench, give --budget");
  Require(tune.job.service.plugins.empty(), "the launcher loads no --plugin");
  Require(kind == kPrograms || tune.job.flags.empty(),
          "flags after -- are for programs and datasets; a build has its own");
  Require(!has_bench || is_timed, "--bench needs --objective runtime");
  Require(!is_timed || has_bench || kind == kPrograms,
          "to tune a build for speed, give the command to time with --bench");
  Require(!options.profile || has_bench, "--profile needs --bench");
  Require(kind == kCapture || !options.build.empty() || (options.check.empty() && !has_bench),
          "--check and --bench need --build");
  Require(options.runner.empty() || has_bench || !options.check.empty(),
          "--runner needs --check or --bench");
  Require(options.flags_to_try.empty() || options.shared || has_bench,
          "--try-flag needs --shared or --bench");
  for (const std::string& text : options.flags_to_try) {
    const std::vector<std::string> flags = base::ShellWords(text);
    Require(!flags.empty() && flags[0].starts_with('-') && !flags[0].starts_with("-O"),
            "--try-flag takes flags for clang other than -O, not '" + text + "'");
  }
}

// The directory of the build that a database describes.
fs::path HomeOf(const fs::path& database) {
  const fs::path file = fs::is_directory(database) ? database / kDatabaseName : database;
  return fs::weakly_canonical(fs::current_path() / file).parent_path();
}

// A run that was just killed holds on until it has cleaned up.
base::Fd LockDirectory(const fs::path& directory, int kind = LOCK_EX) {
  constexpr base::Seconds kPatience{3};
  base::Fd lock(open(directory.c_str(), O_RDONLY | O_CLOEXEC));
  Require(lock.get() >= 0 || kind == LOCK_SH, directory.string() + ": no such directory");
  for (const base::Clock::time_point start = base::Clock::now();
       flock(lock.get(), kind | LOCK_NB) != 0 && errno == EWOULDBLOCK;) {
    Require(base::Clock::now() - start < kPatience,
            directory.string() + ": another passgym project tune is at work here");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return lock;
}

}  // namespace

bool Workplace::Contains(const fs::path& path) const {
  return std::ranges::any_of(trees,
                             [&](const fs::path& tree) { return base::IsInside(path, tree); });
}

Workplace::Workplace(ProjectOptions& options) {
  const fs::path input = options.inputs.empty() ? "." : options.inputs.front();
  if (options.inputs.size() > 1) {
    kind = kPrograms;
  } else if (base::ExtensionOf(input) == ".json" || fs::exists(input / kDatabaseName)) {
    kind = kDatabase;
    database = input;
  } else if (fs::exists(input / "Cargo.toml") &&
             (options.build.empty() ? !HasMakefile(input)
                                    : options.build.find("cargo") != std::string::npos)) {
    kind = kCapture;
    directory = input;
    is_cargo = true;
    if (options.build.empty()) options.build = "passgym cargo build --release";
    Require(options.TunesLinks(), "a Cargo project is tuned for size, and without --shared");
  } else if (HasMakefile(input) || (fs::is_directory(input) && !options.build.empty())) {
    kind = kCapture;
    directory = input;
  } else if (options.inputs.empty() || fs::exists(input / "CMakeLists.txt")) {
    throw base::InputError(
        input.string() +
        ": no compile_commands.json, Makefile or Cargo.toml here. Name a build directory, give "
        "--build, or name programs. CMake writes that file with "
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  }
  CheckOptions(options, kind);
  service::Clang::Find();
  if (kind == kCapture && options.build.empty()) options.build = "make";
  if (!options.build.empty()) {
    trees = {fs::canonical(directory)};
    if (const fs::path home = HomeOf(database); kind == kDatabase && !Contains(home)) {
      if (base::IsInside(trees.front(), home)) trees.clear();
      trees.push_back(home);
    }
  }

  config = options.output.value_or((directory / kConfigName).lexically_normal());
  report = options.report.value_or(config.parent_path() / "passgym-report.html");
  Require(base::ExtensionOf(config) == ".toml", config.string() + ": not a .toml file");
  Require(base::ExtensionOf(report) == ".html", report.string() + ": not an .html file");
  base::CheckWritable(config, options.inputs);
  base::CheckWritable(report, options.inputs);
  base::MakeDirectories(SourceKey(config).parent_path() / ".passgym");
  work = fs::canonical(SourceKey(config).parent_path() / ".passgym");
  locks.push_back(LockDirectory(work));
  // Two runs may name one build from different directories.
  std::set<fs::path> builds(trees.begin(), trees.end());
  if (!trees.empty() && kind == kDatabase) builds.insert(HomeOf(database));
  for (fs::path build : builds) {
    locks.push_back(LockDirectory(build));
    while (build.has_relative_path()) {
      build = build.parent_path();
      if (!builds.contains(build)) shared_locks.push_back(LockDirectory(build, LOCK_SH));
    }
  }
  base::WriteFileAtomically(work / ".gitignore", "*\n");
}

base::AnswerStore OpenProjectStore(const fs::path& work, const nlohmann::json& conditions) {
  constexpr int kStoreId = 0x70677072;  // "pgpr"
  return {work / "store.db", "a store of passgym project tune", kStoreId, conditions};
}

}  // namespace passgym::driver
