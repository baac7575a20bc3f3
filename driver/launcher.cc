#include "driver/launcher.h"

#include <format>
#include <iostream>
#include <map>

#include "driver/compiler_call.h"
#include "driver/trial.h"
#include "plan/judge.h"
#include "service/api/program.h"
#include "service/support/process.h"
#include "service/support/text.h"

namespace passgym {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// A source, object or library may be executable too, but its name tells.
std::optional<std::string> GivenCompiler(const Words& args) {
  if (args.empty() || args[0].starts_with('-') || args[0].starts_with('@')) return std::nullopt;
  const std::string name = fs::path(args[0]).filename();
  const std::string extension = fs::path(name).extension();
  const bool is_versioned = extension.find_first_not_of(".0123456789") == std::string::npos &&
                            name.find(".so.") == std::string::npos;
  return is_versioned || extension == ".sh" ? FindExecutable(args[0]) : std::nullopt;
}

bool IsUs(const std::string& compiler) {
  return fs::canonical(compiler).filename().string().starts_with("passgym-c");
}

Words PlainCommand(const LaunchOptions& options) {
  const std::optional<std::string> given = GivenCompiler(options.args);
  Words command;
  if (given && !IsUs(*given) && EnvironmentVariable("PASSGYM_CLANG").empty()) {
    command = {*given};
  } else {
    command = {Clang::Locate()};
    if (IsUs(command[0])) throw ToolchainError(command[0] + " is no clang; set PASSGYM_CLANG");
    // A build that names this very clang has been set up for what it does by itself.
    if (!given || !fs::equivalent(*given, command[0]))
      Append(command, Clang::SystemFlags(command[0]));
    if (given ? fs::path(*given).filename().string().find("++") != std::string::npos
              : options.is_cxx)
      command.emplace_back("--driver-mode=g++");
  }
  command.insert(command.end(), options.args.begin() + (given ? 1 : 0), options.args.end());
  return command;
}

class Launcher {
 public:
  explicit Launcher(const LaunchOptions& options)
      : options_(options), call_(PlainCommand(options)), trial_(BuildTrial::FromEnvironment()) {}

  int Run() {
    if (std::ranges::count(call_.command(), "-###") > 0) call_.BecomePlain();
    list_ = ListJobs(call_.command());
    FindSources();
    std::map<size_t, Plan> plans;
    const auto is_set = [](const Source& source) { return !source.file.IsEmpty(); };
    if (std::ranges::any_of(sources_, is_set)) {
      plans = MakePlans();
    } else if (!trial_) {
      call_.BecomePlain();
    }

    std::optional<std::string> failure;
    if (!plans.empty()) failure = call_.RunWith(list_, plans);
    const int status = plans.empty() || failure ? call_.RunPlain() : 0;
    if (status != 0) return status;  // The code is at fault, and clang has said so.
    for (Source& source : sources_) {
      if (failure && plans.contains(source.job)) Blame(source, *failure);
      Tell(source);
    }
    return 0;
  }

 private:
  struct Source {
    std::string name;
    size_t job = 0;
    FileSettings file;
    std::string problem;
    bool is_as_intended = false;  // In spite of the problem.
    Words warnings;
  };

  void FindSources() {
    for (size_t job = 0; job < list_.jobs.size(); ++job) {
      if (!list_.jobs[job].Optimises()) continue;
      Source source{.name = list_.SourceOf(job), .job = job};
      if (!IsForDebugging(list_.jobs[job])) {
        source.file = SettingsFor(source.name, !LooksLikeDebugBuild(list_.jobs[job]));
      } else if (options_.settings != CompileSettings()) {
        source.problem = "its command has " + list_.jobs[job].Level();
      }
      if (!source.problem.empty()) Tell(source);
      if (source.problem.empty()) sources_.push_back(std::move(source));
    }
    // Another compiler's jobs cannot be read, but its user still has to be told.
    if (list_.banner.find("clang version ") != std::string::npos ||
        std::ranges::count(call_.command(), "-E") > 0)
      return;
    for (const std::string& arg : call_.command()) {
      if (LanguageOf(arg)) sources_.push_back({.name = arg, .file = SettingsFor(arg, true)});
    }
  }

  FileSettings SettingsFor(const std::string& source, bool with_tuned) {
    if (trial_) return trial_->ReadConfig().For(source, with_tuned);
    FileSettings file;
    const std::optional<fs::path> path = options_.config ? *options_.config : Config::Find(source);
    if (path && options_.config != "none") {
      if (!configs_.contains(*path)) configs_[*path] = Config::Read(*path);
      file = configs_[*path].For(source, with_tuned);
    }
    file.settings.Override(options_.settings);
    return file;
  }

  std::map<size_t, Plan> MakePlans() {
    if (std::ranges::any_of(list_.jobs, &ClangJob::ReadsStandardInput)) call_.KeepInput();
    std::map<size_t, Plan> plans;
    for (Source& source : sources_) {
      if (source.file.IsEmpty()) continue;
      try {
        // The command may start with a compiler cache.
        const Clang clang(list_.jobs.empty() ? call_.command()[0] : list_.jobs[source.job].argv[0],
                          list_.banner);
        Plan plan = MakePlan(
            {clang, call_.command(), list_, source.job, call_.input(), WarningPrefix(source)},
            source.file);
        source.warnings = plan.warnings;
        if (!plan.IsEmpty()) plans[source.job] = std::move(plan);
      } catch (const std::exception& error) {
        source.problem = FirstError(error.what());
      }
    }
    return plans;
  }

  // Where another level alone would break the contract, the command's own is the right result.
  static void Blame(Source& source, const std::string& failure) {
    const size_t breach = failure.find(plan::kBreachLead);
    source.problem = failure.substr(breach == std::string::npos ? 0 : breach);
    source.is_as_intended = breach != std::string::npos && !source.file.settings.NeedsPipeline();
  }

  std::string WarningPrefix(const Source& source) const {
    return std::format("{}: warning: {}: ", options_.name, source.name);
  }

  void Tell(const Source& source) const {
    for (const std::string& warning : source.problem.empty()
                                          ? source.warnings
                                          : Words{"built as without passgym: " + source.problem})
      std::cerr << std::format("{}{:.400}\n", WarningPrefix(source), warning);
    if (!trial_) return;
    trial_->Record({.directory = fs::current_path(),
                    .file = source.name,
                    .arguments = call_.command(),
                    .output = list_.jobs.empty() ? "" : list_.ProductOf(source.job),
                    .problem = source.is_as_intended ? "" : source.problem});
  }

  const LaunchOptions& options_;
  CompilerCall call_;
  std::optional<BuildTrial> trial_;
  JobList list_;
  std::vector<Source> sources_;
  std::map<fs::path, Config> configs_;
};

}  // namespace

int LaunchCompiler(const LaunchOptions& options) { return Launcher(options).Run(); }

}  // namespace passgym
