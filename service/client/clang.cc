#include "service/client/clang.h"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <mutex>
#include <span>

#include "base/errors.h"
#include "base/per_process.h"
#include "base/text.h"
#include "base/timing_lock.h"
#include "plan/llvm_options.h"
#include "service/client/installation.h"

namespace passgym::service {
namespace {

// Flags as clang's driver passes them on.
constexpr auto kWithOwnPasses = std::to_array<std::string_view>(
    {"-fsanitize", "-fprofile-instrument", "-fprofile-sample-use", "-coverage-note",
     "-coverage-data", "-fmemory-profile", "-finstrument-function", "-fpass-plugin",
     "-fembed-bitcode", "-fexperimental-sanitize"});
// With these, the service's object file is not what the user gets.
constexpr auto kWithOtherOutput = std::to_array<std::string_view>(
    {"-flto", "-split-dwarf-file", "-fbasic-block-sections", "-fsplit-machine-functions"});

std::string FirstOf(std::span<const std::string_view> prefixes,
                    const std::vector<std::string>& args) {
  for (const std::string& arg : args) {
    if (std::ranges::any_of(prefixes, [&](auto prefix) { return arg.starts_with(prefix); }))
      return arg.substr(0, arg.find('='));
  }
  return "";
}

// Parameters that clang prints although they are the defaults. They double the pipeline's length.
constexpr std::array<std::string_view, 13> kDefaultParameters = {
    "bonus-inst-threshold=1",  "no-forward-switch-cond",
    "no-switch-range-to-icmp", "no-switch-to-arithmetic",
    "no-switch-to-lookup",     "keep-loops",
    "no-hoist-common-insts",   "no-hoist-loads-stores-with-cond-faulting",
    "no-sink-common-insts",    "speculate-blocks",
    "simplify-cond-branch",    "no-speculate-unpredictables",
    "max-iterations=1"};

std::string HowToGetClang() {
  return std::format(
      "Run `apt-get install clang-{0}` or `conda install -c conda-forge clang={0}`, or set "
      "PASSGYM_CLANG to a clang {0}",
      LlvmMajorVersion());
}

// For questions whose answer depends on the command line alone.
base::RunResult Ask(const std::vector<std::string>& argv) {
  struct Answers {
    std::mutex mutex;
    std::map<std::vector<std::string>, base::RunResult> by_question;
  };
  // Never destroyed: a daemon thread may still ask while the process exits.
  static auto& answers = *new base::PerProcess<Answers>([] { return Answers(); });
  std::unique_lock lock(answers->mutex);
  const auto found = answers->by_question.find(argv);
  if (found != answers->by_question.end()) return found->second;
  lock.unlock();
  const base::TimingLock machine(base::TimingLock::kWork, {});
  base::RunResult result = base::RunProcess(argv);
  lock.lock();
  if (result.status.ok() && !Clang::ReadsOptionFiles(argv)) answers->by_question[argv] = result;
  return result;
}

// An argument may have a line break in it.
size_t EndOfCommand(std::string_view text) {
  bool in_quotes = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' && !in_quotes) return i;
    if (text[i] == '"') in_quotes = !in_quotes;
    if (text[i] == '\\') ++i;
  }
  return text.size();
}

std::vector<std::string> Cc1ArgsIn(const std::string& log) {
  for (const std::vector<std::string>& words : Clang::ReadLog(log).commands) {
    if (words.size() > 2 && words[1] == "-cc1" && words[2] == "-triple") {
      return {words.begin() + 2, words.end()};
    }
  }
  return {};
}

}  // namespace

std::string Clang::Locate() {
  if (const std::string chosen = base::EnvironmentVariable("PASSGYM_CLANG"); !chosen.empty()) {
    if (std::optional<std::string> path = base::FindExecutable(chosen)) return *path;
    throw base::ToolchainError(
        std::format("PASSGYM_CLANG is '{}', which is not a program", chosen));
  }
  for (const std::string& name : std::vector<std::string>{
           PASSGYM_CLANG_PATH, std::format("clang-{}", LlvmMajorVersion()), "clang"}) {
    if (std::optional<std::string> path = base::FindExecutable(name)) return *path;
  }
  throw base::ToolchainError("clang was not found. " + HowToGetClang());
}

Clang Clang::Find() {
  const std::string path = Locate();
  return {path, Ask({path, "--version"}).out};
}

std::vector<std::string> Clang::SystemFlags(const std::string& path, std::string_view banner) {
  const std::filesystem::path prefix = std::filesystem::canonical(path).parent_path().parent_path();
  if (banner.find("-conda-linux") == banner.npos && !std::filesystem::exists(prefix / "conda-meta"))
    return {};
  return {"--no-default-config", "--sysroot=/"};
}

Clang::Clang(std::string path, std::string_view banner)
    : path_(std::move(path)), system_flags_(SystemFlags(path_, banner)) {
  constexpr std::string_view kLead = "clang version ";
  if (const size_t lead = banner.find(kLead); lead != banner.npos) {
    const size_t start = lead + kLead.size();
    version_ = banner.substr(start, banner.find_first_of(" \n", start) - start);
  }
  if (!version_.starts_with(std::format("{}.", LlvmMajorVersion()))) {
    throw base::ToolchainError(std::format("{} is {}, but passgym needs clang {}. {}", path_,
                                           version_.empty() ? "not clang" : "version " + version_,
                                           LlvmMajorVersion(), HowToGetClang()));
  }
}

std::string Clang::FlagWithOwnPasses(const std::vector<std::string>& cc1_args) {
  return FirstOf(kWithOwnPasses, cc1_args);
}

bool Clang::ReadsOptionFiles(const std::vector<std::string>& flags) {
  return std::ranges::any_of(flags, [](const std::string& flag) {
    return flag.starts_with('@') || flag.starts_with("--config");
  });
}

std::vector<bool> Clang::TakeValues(const std::vector<std::string>& flags) {
  // Each is followed by an unknown option, of which the driver complains unless it is a value.
  const auto marker = [](size_t place) { return std::format("--passgym-word-{}-", place); };
  std::vector<std::string> argv = {Locate(), "-###", "-fno-color-diagnostics"};
  for (size_t i = 0; i < flags.size(); ++i) base::Append(argv, {flags[i], marker(i)});
  const std::string log = base::RunProcess(argv).err;
  std::vector<bool> take_values;
  take_values.reserve(flags.size());
  for (size_t i = 0; i < flags.size(); ++i) {
    take_values.push_back(log.find(std::format("unknown argument: '{}'", marker(i))) == log.npos);
  }
  return take_values;
}

Clang::Log Clang::ReadLog(std::string_view text) {
  Log log;
  while (!text.empty()) {
    const bool is_command = text.starts_with(" \"");
    const std::string_view line = text.substr(0, is_command ? EndOfCommand(text) : text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (is_command) {
      log.commands.push_back(base::SplitQuoted(line));
    } else if (line.find("warning: ") != line.npos || line.find("note: ") != line.npos) {
      log.warnings += std::string(line) + '\n';
    }
  }
  return log;
}

std::vector<std::string> Clang::PrerequisitesIn(const std::string& rule) {
  std::vector<std::string> files = base::SplitQuoted(rule.substr(rule.find(':') + 1));
  std::erase(files, "-");
  for (std::string& file : files) {
    for (size_t at = file.find("$$"); at != std::string::npos; at = file.find("$$", at + 1)) {
      file.erase(at, 1);
    }
  }
  return files;
}

std::string Clang::WithoutDefaultParameters(const std::string& passes) {
  std::vector<std::string> pieces = base::Split(passes, '<');
  std::string brief = pieces.front();
  for (size_t i = 1; i < pieces.size(); ++i) {
    const size_t end = pieces[i].find('>');
    std::vector<std::string> parameters = base::Split(pieces[i].substr(0, end), ';');
    std::erase_if(parameters, [](const std::string& parameter) {
      return std::ranges::count(kDefaultParameters, parameter) > 0;
    });
    if (!parameters.empty()) brief += "<" + base::Join(parameters, ";") + ">";
    brief += pieces[i].substr(end + 1);
  }
  return brief;
}

Clang::Plan Clang::PlanFor(const std::vector<std::string>& flags, std::string_view level,
                           const std::string& name) const {
  const std::vector<std::string> job = {std::string(level), "-w", "-c",       "-x", "ir",
                                        "/dev/null",        "-o", "/dev/null"};
  std::vector<std::string> argv = {path_};
  base::Append(argv, flags);
  // A last flag that lacks its value takes -mllvm, which clang then refuses, and not the level.
  base::Append(argv, {"-mllvm", "-print-pipeline-passes", "-v"});
  base::Append(argv, job);
  const base::RunResult result = Ask(argv);

  Plan plan{.cc1_args = Cc1ArgsIn(result.err)};
  for (const std::string& flag :
       {FlagWithOwnPasses(plan.cc1_args), FirstOf(kWithOtherOutput, plan.cc1_args)}) {
    if (flag.empty()) continue;
    throw base::InputError(std::format(
        "{}: {} is not supported, because a tuned pipeline would leave out its work", name, flag));
  }
  if (!result.status.ok()) {
    std::vector<std::string> flags_last = job;
    base::Append(flags_last, flags);
    Run(flags_last, {}, name);  // For its diagnostics.
  }
  const auto ours = std::ranges::find(plan.cc1_args, "-print-pipeline-passes");
  if (ours == plan.cc1_args.end() || std::ranges::count(plan.cc1_args, "-emit-obj") == 0 ||
      base::Trim(result.out).empty()) {
    throw base::InputError(name + ": with these flags clang does not compile to an object file: " +
                           base::ShellCommand(flags));
  }
  if (!level.empty() && std::ranges::count(plan.cc1_args, level) == 0) {
    throw base::InputError(
        std::format("{}: clang does not keep to {}; is CCC_OVERRIDE_OPTIONS set?", name, level));
  }
  plan.cc1_args.erase(ours - 1, ours + 1);
  plan.passes = WithoutDefaultParameters(std::string(base::Trim(result.out)));
  return plan;
}

std::string Clang::PassesFor(const std::vector<std::string>& cc1_args,
                             const std::string& name) const {
  std::vector<std::string> args = {"-cc1"};
  base::Append(args, cc1_args);
  base::Append(
      args, {"-w", "-mllvm", "-print-pipeline-passes", "-o", "/dev/null", "-x", "ir", "/dev/null"});
  return WithoutDefaultParameters(std::string(base::Trim(Run(args, {}, name))));
}

bool Clang::IsDefaultO3(const std::string& passes, const std::vector<std::string>& cc1_args,
                        const std::string& name) const {
  std::vector<std::string> flags = system_flags_;
  flags.push_back("--target=" + cc1_args.at(1));  // They start with -triple.
  for (const std::string& option : plan::LlvmOptionsIn(cc1_args))
    base::Append(flags, {"-mllvm", option});
  return PlanFor(flags, "-O3", name).passes == passes;
}

std::string Clang::Run(const std::vector<std::string>& args, const base::RunOptions& options,
                       const std::string& name) const {
  std::vector<std::string> argv = {path_};
  base::Append(argv, args);
  const base::TimingLock lock(base::TimingLock::kWork, options.heartbeat);
  base::RunResult result = base::RunProcess(argv, options);
  if (result.status.ok()) return std::move(result.out);
  if (result.timed_out) {
    throw base::InputError(
        std::format("{}: clang took more than {:g} seconds", name, options.timeout.count()));
  }
  throw base::InputError(std::format("{}: clang failed ({})\n{}", name, result.status.Describe(),
                                     base::Trim(result.err)));
}

std::string Clang::ToolPath(const std::string& name) const {
  return base::FindExecutable(std::filesystem::canonical(path_).replace_filename(name))
      .value_or(name);
}

}  // namespace passgym::service
