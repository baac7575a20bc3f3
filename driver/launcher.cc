#include "driver/launcher.h"

#include <array>
#include <format>
#include <fstream>
#include <iostream>
#include <map>

#include "base/process.h"
#include "base/text.h"
#include "datasets/clang_options.h"
#include "driver/compiler_call.h"
#include "driver/dependency_file.h"
#include "driver/find_config.h"
#include "driver/link_flags.h"
#include "driver/named_compiler.h"
#include "driver/trial.h"
#include "plan/judge.h"
#include "service/api/program.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr auto kOnlyPreprocessing = std::to_array<std::string_view>({"-E", "-M", "-MM"});

class Launcher {
 public:
  explicit Launcher(const LaunchOptions& options)
      : options_(options),
        compiler_(options.args, options.is_cxx),
        trial_(BuildTrial::FromEnvironment()),
        call_(WithFlags(compiler_.command(), trial_ ? trial_->ReadFlags() : Words())) {}

  int Run() {
    if (std::ranges::count(call_.command(), "-###") > 0) call_.BecomePlain();
    ListClangsJobs();
    FindSources();
    FindLink();
    std::map<size_t, CompileFlags> by_job;
    const auto is_set = [](const Source& source) { return !source.file.IsEmpty(); };
    const auto needs_us = [&](const Source& source) {
      return trial_ || options_.log || source.config || !source.problem.empty() ||
             !source.warnings.empty();
    };
    if (std::ranges::any_of(sources_, is_set)) {
      by_job = FlagsByJob();
    } else if (std::ranges::none_of(sources_, needs_us)) {
      call_.BecomePlain();
    }

    std::optional<std::string> failure;
    if (!by_job.empty()) failure = call_.RunWith(list_, by_job);
    int status = by_job.empty() || failure ? call_.RunPlain() : 0;
    if (status != 0) return status;  // The code is at fault, and clang has said so.
    for (Source& source : sources_) {
      if (failure && by_job.contains(source.job)) Blame(source, *failure);
      if (!failure && by_job.contains(source.job) && compiler_.is_cross_gcc())
        compiler_.Adapt(ProductOf(source));
      if (source.config && !list_.jobs.empty())
        AddDependency(list_.jobs[source.job], *source.config);
      Tell(source);
      if (!IsError(source)) continue;
      status = 1;
      // Or the next build would take it for up to date.
      if (fs::is_regular_file(ProductOf(source))) fs::remove(ProductOf(source));
    }
    return status;
  }

 private:
  // A source, or the output of a link.
  struct Source {
    std::string name;
    Subject subject = Subject::kSource;
    size_t job = 0;
    std::optional<fs::path> config;
    bool lacks_config = false;  // Whether a nearer one was passed over.
    FileSettings file;
    std::string problem;
    bool is_as_intended = false;  // In spite of the problem.
    Words warnings;
  };

  void ListClangsJobs() {
    try {
      if (compiler_.is_cross_gcc()) call_.set_clang_command(compiler_.ClangCommand());
    } catch (const base::InputError& error) {
      mismatch_ = error.what();
      return;
    }
    list_ = ListJobs(call_.clang_command());
    if (compiler_.is_cross_gcc() && list_.jobs.empty()) mismatch_ = base::FirstError(list_.banner);
  }

  void FindSources() {
    for (size_t job = 0; job < list_.jobs.size(); ++job) {
      if (!list_.jobs[job].Optimises()) continue;
      Source& source = sources_.emplace_back(Source{.name = list_.SourceOf(job), .job = job});
      if (!IsForDebugging(list_.jobs[job])) {
        ReadSettings(source, !LooksLikeDebugBuild(list_.jobs[job]));
      } else if (options_.settings != CompileSettings()) {
        source.problem = "its command has " + list_.jobs[job].Level();
      }
    }
    // Another compiler's jobs cannot be read, but its user still has to be told.
    if ((list_.banner.find("clang version ") != std::string::npos && mismatch_.empty()) ||
        std::ranges::find_first_of(call_.command(), kOnlyPreprocessing) != call_.command().end())
      return;
    list_.jobs.clear();
    for (const std::string& arg : call_.command()) {
      if (service::LanguageOf(arg)) ReadSettings(sources_.emplace_back(Source{.name = arg}), true);
    }
  }

  // The build may remove its response files.
  Words ExpandedCommand() const { return datasets::ExpandResponseFiles(call_.command(), "."); }

  void FindLink() {
    const auto job = std::ranges::find_if(list_.jobs, &ClangJob::Links);
    if (job == list_.jobs.end()) return;
    Words command;
    try {
      command = ExpandedCommand();
    } catch (const base::InputError&) {
      return;  // Clang may still take it.
    }
    const bool may_have_plan =
        service::LtoKindOf(command) != service::LtoKind::kNone && !IsForDebugging(LevelIn(command));
    if (!may_have_plan && !trial_) return;
    Source& link =
        sources_.emplace_back(Source{.name = job->Output(),
                                     .subject = Subject::kLink,
                                     .job = static_cast<size_t>(job - list_.jobs.begin())});
    if (may_have_plan) ReadSettings(link, true);
  }

  void ReadSettings(Source& source, bool with_tuned) {
    if (!options_.config) {
      const FoundConfig found = FindConfig(source.name, fs::current_path());
      source.config = found.path;
      source.lacks_config = found.foreign.has_value();
      if (found.foreign)
        source.warnings = {found.foreign->string() + " is not read: it belongs to another user"};
    } else if (options_.config != "none") {
      source.config = *options_.config;
    }
    if (const std::optional<Config> on_trial = trial_ ? trial_->ReadConfig() : std::nullopt) {
      source.file = on_trial->For(source.name, with_tuned, source.subject);
      return;
    }
    if (const std::optional<fs::path>& path = source.config) {
      if (!configs_.contains(*path)) configs_[*path] = Config::Read(*path);
      source.file = configs_[*path].For(source.name, with_tuned, source.subject);
    }
    source.file.settings.Override(source.subject == Subject::kSource
                                      ? options_.settings
                                      : CompileSettings{.predictor = options_.settings.predictor});
  }

  std::map<size_t, CompileFlags> FlagsByJob() {
    if (std::ranges::any_of(list_.jobs, &ClangJob::ReadsStandardInput)) call_.KeepInput();
    std::map<size_t, CompileFlags> by_job;
    for (Source& source : sources_) {
      if (source.file.IsEmpty()) continue;
      try {
        if (!mismatch_.empty()) throw base::InputError(mismatch_);
        CompileFlags added = FlagsOf(source);
        base::Append(source.warnings, added.warnings);
        if (!added.IsEmpty()) by_job[source.job] = std::move(added);
      } catch (const std::exception& error) {
        source.problem = base::FirstError(error.what());
      }
    }
    return by_job;
  }

  CompileFlags FlagsOf(const Source& source) {
    if (source.subject == Subject::kLink) {
      return FlagsForLink(ExpandedCommand(), list_.jobs[source.job], source.file.settings,
                          scratch_.emplace());
    }
    // The command may start with a compiler cache.
    const service::Clang clang(
        list_.jobs.empty() ? call_.command()[0] : list_.jobs[source.job].argv[0], list_.banner);
    return FlagsFor(
        {clang, call_.clang_command(), list_, source.job, call_.input(), WarningPrefix(source)},
        source.file);
  }

  // Where another level alone would break the contract, the command's own is the right result.
  static void Blame(Source& source, const std::string& failure) {
    const size_t breach = failure.find(plan::kBreachLead);
    source.problem = failure.substr(breach == std::string::npos ? 0 : breach);
    source.is_as_intended = breach != std::string::npos && source.subject == Subject::kSource &&
                            !source.file.settings.NeedsPipeline();
  }

  std::string WarningPrefix(const Source& source) const {
    return std::format("{}: warning: {}: ", options_.name, source.name);
  }

  // `project tune` learns of a fallback from its record.
  bool IsError(const Source& source) const {
    return options_.is_strict && !trial_ &&
           (source.lacks_config || (!source.problem.empty() && !source.is_as_intended));
  }

  std::string ProductOf(const Source& source) const {
    if (!list_.jobs.empty()) return list_.ProductOf(source.job);
    const Words outputs = ClangJob{call_.command()}.ValuesOf("-o");
    return outputs.empty() ? fs::path(source.name).stem().string() + ".o" : outputs.back();
  }

  void Tell(const Source& source) const {
    Words lines = source.problem.empty() ? source.warnings
                                         : Words{"built as without passgym: " + source.problem};
    if (IsError(source)) {
      lines = {"its settings cannot be carried out, and --strict is given: " +
               (source.problem.empty() ? source.warnings.front() : source.problem)};
      std::cerr << std::format("{}: error: {}: {:.400}\n", options_.name, source.name, lines[0]);
    } else {
      for (const std::string& line : lines)
        std::cerr << std::format("{}{:.400}\n", WarningPrefix(source), line);
    }
    if (trial_) {
      const bool is_link = source.subject == Subject::kLink;
      trial_->Record({.directory = fs::current_path(),
                      .file = source.name,
                      .arguments = is_link ? ExpandedCommand() : call_.command(),
                      .output = ProductOf(source),
                      .problem = source.is_as_intended ? "" : source.problem,
                      .is_link = is_link});
    }
    if (source.problem.empty() && !IsError(source))
      lines.emplace_back(source.file.IsEmpty() ? "no settings" : "built with its settings");
    if (options_.log) Log(source, lines);
  }

  // In one write, so that the lines of compiles side by side stay whole.
  void Log(const Source& source, const Words& lines) const {
    std::string text;
    for (const std::string& line : lines)
      text += std::format("{}: {:.400}\n", SourceKey(source.name).string(), line);
    if (!(std::ofstream(*options_.log, std::ios::app) << text << std::flush))
      std::cerr << std::format("{}cannot write to {}\n", WarningPrefix(source), *options_.log);
  }

  const LaunchOptions& options_;
  NamedCompiler compiler_;
  std::optional<BuildTrial> trial_;
  CompilerCall call_;
  std::optional<base::TempDir> scratch_;
  JobList list_;
  std::string mismatch_;  // Why clang cannot stand in for a cross gcc, if so.
  std::vector<Source> sources_;
  std::map<fs::path, Config> configs_;
};

}  // namespace

int LaunchCompiler(const LaunchOptions& options) { return Launcher(options).Run(); }

}  // namespace passgym::driver
