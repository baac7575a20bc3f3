#include "driver/project/build.h"

#include <format>

#include "service/client/installation.h"
#include "service/support/machine_lock.h"
#include "service/support/text.h"

namespace passgym {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::string_view kRunnerMark = "{runner}";
constexpr size_t kShownBytes = 2000;
// A miscompiled test may never end.
constexpr double kCheckPatience = 10;
constexpr Seconds kLeastCheckTimeout{20};

// Make takes MAKEFLAGS as its command line, which overrides a Makefile's own CC.
Words Environment(const BuildTrial& trial) {
  const fs::path programs = fs::path(InstalledFile("bin/passgym-cc")).parent_path();
  Words words = {std::format("{}={}", kTrialVariable, trial.directory().string()),
                 std::format("PATH={}:{}", programs.string(), EnvironmentVariable("PATH"))};
  std::string make_flags = EnvironmentVariable("MAKEFLAGS");
  for (const auto& [name, ours] : {std::pair("CC", "passgym-cc"), {"CXX", "passgym-c++"}}) {
    const std::string theirs = EnvironmentVariable(name);
    words.push_back(std::format("{}={}", name, theirs.find(ours) != theirs.npos ? theirs : ours));
    make_flags += " " + Join(Split(words.back(), ' '), "\\ ");
  }
  words.push_back("MAKEFLAGS=" + make_flags);
  return words;
}

fs::path SourceOf(const CompileRecord& record) {
  return SourceKey(fs::path(record.directory) / record.file);
}

std::string Tail(std::string_view text) {
  text = Trim(text);
  return std::string(text.substr(text.size() - std::min(text.size(), kShownBytes)));
}

}  // namespace

std::string FailureText(std::string_view what, const RunResult& result) {
  if (result.timed_out) return std::format("{} does not end in time", what);
  return std::string(Trim(std::format("{} fails ({})\n{}\n{}", what, result.status.Describe(),
                                      Tail(result.out), Tail(result.err))));
}

Build::Build(const ProjectOptions& options, const ConfigFile& config, fs::path directory,
             const fs::path& work)
    : options_(options), config_(config), directory_(std::move(directory)), trial_(work / "trial") {
  fs::remove_all(trial_.directory());
  trial_.Configure(config_.Text({}, {}), config_.root());
}

Build::~Build() {
  for (const auto& [source, choice] : built_) RemoveOutputs(source);
  std::error_code ignored;
  fs::remove_all(trial_.directory(), ignored);
}

RunResult Build::Run(const std::string& command, Seconds timeout) const {
  Words argv = {"/usr/bin/env"};
  Append(argv, Environment(trial_));
  Append(argv, {"/bin/sh", "-c", command});
  return RunProcess(argv,
                    {.timeout = timeout, .heartbeat = options_.heartbeat, .directory = directory_});
}

std::string Build::WithRunner(const std::string& command) const {
  if (command.find(kRunnerMark) == command.npos) return options_.runner + " " + command;
  std::string text = command;
  for (size_t at = 0; (at = text.find(kRunnerMark, at)) != text.npos; at += options_.runner.size())
    text.replace(at, kRunnerMark.size(), options_.runner);
  return text;
}

void Build::RemoveOutputs(const fs::path& source) {
  for (const fs::path& output : outputs_[source]) {
    std::error_code absent;
    // A database may be wrong about what is an output.
    if (fs::is_regular_file(output, absent) && !outputs_.contains(SourceKey(output)))
      fs::remove(output, absent);
  }
}

void Build::Learn(const std::vector<CompileCommand>& commands) {
  for (const CompileCommand& command : commands) {
    const fs::path output = command.output.empty()
                                ? command.source.filename().replace_extension(".o")
                                : fs::path(command.output);
    std::set<fs::path>& outputs = outputs_[SourceKey(command.SourcePath())];
    if (command.problem.empty()) outputs.insert(command.directory / output);
  }
}

std::vector<CompileRecord> Build::TakeRecords() {
  std::vector<CompileRecord> records = trial_.TakeRecords();
  std::erase_if(records, [](const CompileRecord& record) { return record.file == "-"; });
  for (const CompileRecord& record : records) {
    outputs_[SourceOf(record)].insert(fs::path(record.directory) / record.output);
    if (record.problem.empty()) covered_.insert(SourceOf(record));
    stale_.erase(SourceOf(record));
  }
  return records;
}

void Build::Capture(const fs::path& database) {
  if (fs::exists(database)) Learn(ReadCompileCommands(database));
  for (const auto& [source, outputs] : outputs_) RemoveOutputs(source);
  const RunResult result = Run(options_.build, Seconds::max());
  const std::vector<CompileRecord> records = TakeRecords();
  covered_.clear();
  if (!records.empty())
    WriteFileAtomically(database, nlohmann::json(records).dump(1));  // Even a part tells outputs.
  if (!result.status.ok()) throw InputError(FailureText("the build", result));
  if (records.empty()) {
    throw InputError(
        "the build compiled nothing through passgym-cc or passgym-c++. Clean it first, and see "
        "that it takes its compiler from CC and CXX");
  }
}

void Build::Start(std::span<const Member> members, const std::vector<CompileCommand>& commands) {
  members_ = members;
  Learn(commands);
  // Those of other files may have been made with other settings too.
  for (const auto& [source, outputs] : outputs_) RemoveOutputs(source);
  if (const auto failure = Make(std::vector<Choice>(members.size())))
    throw InputError("with the baseline, " + *failure);
  always_compiled_ = covered_;
  if (!options_.check.empty()) {
    const RunResult result = Run(WithRunner(options_.check), check_timeout_);
    if (!result.status.ok()) throw InputError(FailureText("with the baseline, the check", result));
    check_timeout_ = std::max(kLeastCheckTimeout, kCheckPatience * result.elapsed);
    TakeRecords();
  }
  if (std::ranges::none_of(members, [&](const Member& member) { return Covers(member); })) {
    throw InputError(
        "the build compiled none of the files through passgym-cc or passgym-c++, though their "
        "outputs were removed. For CMake, set CMAKE_C_COMPILER_LAUNCHER and "
        "CMAKE_CXX_COMPILER_LAUNCHER. If it keeps no objects, give --build 'make -B' or the like");
  }
}

void Build::Narrow(std::span<const Member> members) {
  members_ = members;
  std::erase_if(built_, [&](const auto& built) {
    if (std::ranges::count(members, built.first, &Member::source) > 0) return false;
    RemoveOutputs(built.first);
    return true;
  });
}

std::optional<std::string> Build::Make(std::span<const Choice> choices) {
  for (size_t i = 0; i < members_.size(); ++i) {
    const fs::path& source = members_[i].source;
    if (source.empty() || (built_.contains(source) && built_[source].IsSameAs(choices[i])))
      continue;
    RemoveOutputs(source);
    built_[source] = choices[i];
    stale_.insert(source);
  }
  trial_.Configure(config_.Text(members_, choices), config_.root());
  const RunResult result = Run(options_.build, Seconds::max());
  std::optional<std::string> failure;
  for (const CompileRecord& record : TakeRecords()) {
    if (record.problem.empty() || built_.erase(SourceOf(record)) == 0) continue;
    failure = std::format("the launcher gives up on {}: {}", record.file, record.problem);
  }
  if (!result.status.ok()) return FailureText("the build", result);
  for (const fs::path& source : stale_) {
    if (!always_compiled_.contains(source)) continue;
    throw InputError(std::format(
        "the build did not compile {} again, though its output was removed. Give a --build that "
        "cleans first, and has no compiler cache ahead of the launcher",
        source.string()));
  }
  return failure;
}

std::optional<std::string> Build::MakeAndCheck(std::span<const Choice> choices) {
  if (auto failure = Make(choices); failure || options_.check.empty()) return failure;
  const RunResult result = Run(WithRunner(options_.check), check_timeout_);
  TakeRecords();
  if (result.status.ok()) return std::nullopt;
  return FailureText("the check", result);
}

RunResult Build::Bench(Seconds timeout) {
  const MachineLock alone(MachineLock::kTiming, options_.heartbeat);
  return Run(WithRunner(options_.bench), timeout);
}

}  // namespace passgym
