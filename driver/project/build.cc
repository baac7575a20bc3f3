#include "driver/project/build.h"

#include <format>
#include <fstream>

#include "base/text.h"
#include "driver/project/make_compilers.h"
#include "driver/project/tuned_entries.h"
#include "service/client/installation.h"
#include "service/client/lld.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;

// A miscompiled test may never end.
constexpr double kCheckPatience = 10;
constexpr base::Seconds kLeastCheckTimeout{20};

fs::path SourceOf(const CompileRecord& record) {
  return SourceKey(fs::path(record.directory) / record.file);
}

// The class and the machine in an ELF file's header. Empty for any other file.
std::string MachineOf(const fs::path& file) {
  constexpr size_t kClass = 4;
  constexpr size_t kMachine = 18;
  std::string header(kMachine + 2, '\0');
  std::ifstream(file).read(header.data(), std::ssize(header));
  return header.starts_with("\177ELF") ? header[kClass] + header.substr(kMachine) : "";
}

// A failure may be chance.
std::optional<std::string> Twice(const std::function<std::optional<std::string>()>& attempt) {
  return attempt() ? attempt() : std::nullopt;
}

}  // namespace

Build::Build(const ProjectOptions& options, const Workplace& place, std::vector<std::string>& notes)
    : options_(options),
      is_cargo_(place.is_cargo),
      notes_(notes),
      trial_(place.work / "trial"),
      tree_(place),
      outputs_(place) {
  fs::remove_all(trial_.directory());
  trial_.RemoveConfig();
  const fs::path programs = fs::path(service::InstalledFile("bin/passgym-cc")).parent_path();
  shell_ = {
      .directory = fs::absolute(place.directory),
      .environment = {std::format("{}={}", kTrialVariable, trial_.directory().string()),
                      std::format("PATH={}:{}:{}", programs.string(), trial_.directory().string(),
                                  base::EnvironmentVariable("PATH"))},
      .heartbeat = options.heartbeat,
      .held_fd = tree_.held_fd()};
  if (!options.runner.empty()) runner_.emplace(options.runner, shell_).Install(trial_.directory());

  std::string why_in_place = options.in_place ? "--in-place is given" : "";
  if (runner_ && runner_->is_remote_shell())
    why_in_place = "the runner's shell may share the tree, and could not see a copy";
  if (why_in_place.empty()) why_in_place = tree_.EnterCopy(options.heartbeat);
  if (!why_in_place.empty())
    notes.push_back("trials are built in the tree itself, and removed afterwards: " + why_in_place);

  for (const fs::path& tree : place.trees) {
    for (const fs::path& file : base::FilesBelow(tree)) {
      if (file.extension() == ".o") machines_[file] = MachineOf(file);
    }
  }
  if (is_cargo_) return;
  const MakeCompilers compilers = FindMakeCompilers(shell_, options.build, trial_.directory());
  shell_ = shell_.With(compilers.environment);
  base::Append(notes, compilers.notes);
  trial_.TakeRecords();
}

Build::~Build() {
  std::error_code ignored;
  fs::remove_all(trial_.directory(), ignored);
}

CommandResult Build::RunOnDevice(const Shell& shell, const std::string& command,
                                 base::Seconds timeout) const {
  return runner_ ? runner_->Run(shell, command, timeout) : shell.Run(command, timeout);
}

std::vector<CompileRecord> Build::TakeRecords() {
  std::vector<CompileRecord> records = trial_.TakeRecords();
  std::erase_if(records, [](const CompileRecord& record) { return record.file == "-"; });
  for (const CompileRecord& record : records) problems_.erase(SourceOf(record));
  for (const CompileRecord& record : records) {
    if (record.is_link) {
      outputs_.AddLink(SourceOf(record), record.directory, record.arguments);
    } else {
      outputs_.Add(SourceOf(record), fs::path(record.directory) / record.output);
    }
    if (std::string& problem = problems_[SourceOf(record)]; problem.empty())
      problem = record.problem;
    stale_.erase(SourceOf(record));
  }
  UpdateCleanup();
  return records;
}

void Build::RequireSameMachine(const fs::path& object) const {
  const auto before = machines_.find(object);
  const std::string now = MachineOf(object);
  if (before == machines_.end() || before->second.empty() || now.empty() || now == before->second)
    return;
  InvalidateAll();
  throw base::InputError(
      object.string() +
      " is for another machine than the launcher would build it for. Name its compiler in CC, as "
      "in CC='passgym-cc arm-none-eabi-gcc', or clean the build if you meant to change it");
}

void Build::UpdateCleanup() const {
  std::set<fs::path> on_trial = is_all_on_trial_ ? outputs_.Sources() : std::set<fs::path>();
  for (const auto& [source, setting] : built_) on_trial.insert(source);
  // Even from a copy, the build may put an object or a library outside the tree.
  tree_.SetCleanup(tree_.is_in_copy() ? outputs_.TouchOf(on_trial)
                                      : outputs_.InvalidationOf(on_trial));
}

std::vector<datasets::CompileCommand> Build::Capture(
    const std::vector<datasets::CompileCommand>& known) {
  // As it is first: a generated source that is due would look up to date once it was touched.
  shell_.Run(options_.build);
  std::vector<CompileRecord> records = TakeRecords();
  if (is_cargo_) records.clear();  // Each of its trials links again.
  std::set<fs::path> unseen;
  for (const datasets::CompileCommand& command : known) {
    const fs::path source = SourceKey(command.SourcePath());
    if (command.source.empty() || problems_.contains(source)) continue;
    unseen.insert(source);
    outputs_.Add(source, command.OutputPath());
  }
  if (known.empty() && !is_cargo_) outputs_.OutdateOthers();
  outputs_.TouchOf(unseen).Apply();
  outputs_.InvalidationOf(unseen).Apply();
  const CommandResult result = shell_.Run(options_.build);
  std::ranges::move(TakeRecords(), std::back_inserter(records));
  if (!result.status.ok()) {
    const std::string failure = result.FailureText("the build");
    throw base::InputError(failure + "\n" + Advice(failure));
  }
  if (is_cargo_ && records.empty()) {
    throw base::InputError(
        "the build linked nothing through the launcher. It has to run `passgym cargo` with "
        "--release, and make a program or a cdylib for this machine\n" +
        result.err);
  }
  if (!is_cargo_ && std::ranges::all_of(records, &CompileRecord::is_link)) {
    throw base::InputError(
        "the build compiled nothing through passgym-cc or passgym-c++. See that it takes its "
        "compiler from CC and CXX. For CMake, set "
        "CMAKE_C_COMPILER_LAUNCHER and CMAKE_CXX_COMPILER_LAUNCHER, and configure a tree that was "
        "copied again\n" +
        base::Join(notes_, "\n"));
  }
  std::vector<datasets::CompileCommand> commands;
  for (const CompileRecord& record : records) {
    captured_.insert(SourceOf(record));
    if (record.is_link) {
      links_.push_back(record);
      continue;
    }
    RequireSameMachine(SourceKey(fs::path(record.directory) / record.output));
    commands.push_back(
        datasets::CompileCommand::Of(record.directory, record.file, record.arguments));
    commands.back().output = record.output;
  }
  datasets::ReadHeadersAsText(commands);
  return commands;
}

void Build::TryStockLto(const std::function<void(const fs::path&)>& take) {
  is_all_on_trial_ = true;
  UpdateCleanup();
  InvalidateAll();
  trial_.Configure(std::format("format_version = {}", kConfigFormatVersion), shell_.directory);
  trial_.SetFlags({"-Oz", "-flto", "-fuse-ld=lld", "-Qunused-arguments"});
  const bool is_built = shell_.Run(options_.build).status.ok();
  trial_.SetFlags({});
  for (const CompileRecord& record : TakeRecords()) {
    if (is_built && record.is_link) take(SourceOf(record));
  }
  InvalidateAll();
}

void Build::Start(const ConfigFile& config, std::span<const Member> members) {
  config_ = &config;
  members_ = members;
  problems_.clear();
  const std::vector<Setting> baseline(members.size());
  PutOnTrial(baseline);
  std::optional<std::string> failure = RunBuild();
  std::set<fs::path> missed;
  std::ranges::set_intersection(stale_, captured_, std::inserter(missed, missed.end()));
  if (failure || !missed.empty()) {
    for (const fs::path& source : missed) outputs_.MustTouch(source);
    UpdateCleanup();
    outputs_.InvalidationOf(missed).Apply();
    failure = RunBuild();
  }
  if (!failure) failure = Twice([&] { return RunCheck(); });
  if (failure)
    throw base::InputError(std::format("with the baseline, {}\n{}", *failure, Advice(*failure)));
}

std::string Build::WhyNotCovered(const Member& member) const {
  if (!outputs_.CanInvalidate(member.source)) return "it and its output lie outside the tree";
  const auto problem = problems_.find(member.source);
  if (problem == problems_.end()) return "the build does not compile it through the launcher";
  return problem->second.empty() ? "" : "the launcher gives up on it: " + problem->second;
}

void Build::Narrow(std::span<const Member> members) {
  members_ = members;
  std::set<fs::path> dropped;
  for (const auto& [source, setting] : built_) {
    if (std::ranges::count(members, source, &Member::source) == 0) dropped.insert(source);
  }
  outputs_.InvalidationOf(dropped).Apply();
  for (const fs::path& source : dropped) stale_.erase(source);
}

void Build::PutOnTrial(std::span<const Setting> settings) {
  std::set<fs::path> changed;
  for (size_t i = 0; i < members_.size(); ++i) {
    const fs::path& source = members_[i].source;
    if (source.empty() || !outputs_.CanInvalidate(source)) continue;
    const bool has_failed = problems_.contains(source) && !problems_[source].empty();
    if (built_.contains(source) && built_[source].IsSameAs(settings[i]) && !has_failed) continue;
    built_[source] = settings[i];
    changed.insert(source);
  }
  UpdateCleanup();
  outputs_.InvalidationOf(changed).Apply();
  stale_.insert(changed.begin(), changed.end());
  std::vector<TunedEntry> entries =
      EntriesFor(members_, settings, options_.objective().goal, config_->root());
  std::erase_if(entries, [&](const TunedEntry& entry) { return !built_.contains(entry.source); });
  trial_.Configure(config_->With(entries), config_->root());
}

std::optional<std::string> Build::RunBuild() {
  const CommandResult result = shell_.Run(options_.build);
  TakeRecords();
  return result.status.ok() ? std::nullopt : std::optional(result.FailureText("the build"));
}

std::optional<std::string> Build::RunCheck() {
  if (options_.check.empty()) return std::nullopt;
  const CommandResult result = RunOnDevice(shell_, options_.check, check_timeout_);
  TakeRecords();
  if (!result.status.ok()) return result.FailureText("the check");
  if (check_timeout_ == base::Seconds::max())
    check_timeout_ = std::max(kLeastCheckTimeout, kCheckPatience * result.elapsed);
  return std::nullopt;
}

std::optional<std::string> Build::Make(std::span<const Setting> settings) {
  PutOnTrial(settings);
  if (std::optional<std::string> failure = RunBuild()) return failure;
  for (const Member& member : members_) {
    if (!captured_.contains(member.source)) continue;
    if (stale_.contains(member.source)) {
      throw base::InputError(std::format(
          "the build did not compile {} again, though its output was removed. Give a --build that "
          "cleans first, and has no compiler cache ahead of the launcher",
          member.label));
    }
    if (const std::string& problem = problems_[member.source]; !problem.empty())
      return std::format("the launcher gives up on {}: {}", member.label, problem);
  }
  return std::nullopt;
}

std::optional<std::string> Build::MakeAndCheck(std::span<const Setting> settings) {
  const std::optional<std::string> failure = Make(settings);
  return failure ? failure : RunCheck();
}

CommandResult Build::Bench(base::Seconds timeout, size_t tail_bytes) {
  Shell shell = shell_;
  shell.tail_bytes = tail_bytes;
  return RunOnDevice(shell, options_.bench, timeout);
}

void Build::InvalidateAll() const {
  std::set<fs::path> all = outputs_.Sources();
  for (const auto& [source, setting] : built_) all.insert(source);
  outputs_.InvalidationOf(all).Apply();
}

void Build::LeaveTrials() {
  tree_.LeaveCopy();
  InvalidateAll();
  built_.clear();
  is_all_on_trial_ = false;
  UpdateCleanup();
  trial_.RemoveConfig();
}

std::optional<std::string> Build::MakeAndCheckForReal() {
  return Twice([&] {
    const std::optional<std::string> failure = RunBuild();
    return failure ? failure : RunCheck();
  });
}

std::string Build::Advice(const std::string& failure) const {
  std::string on_link = service::AdviceOnLink(failure);
  if (!on_link.empty() || !tree_.is_in_copy()) return on_link;
  return "It ran in a copy of the tree, which is gone. Give --in-place to keep its logs, or if it "
         "uses sudo or Docker";
}

}  // namespace passgym::driver
