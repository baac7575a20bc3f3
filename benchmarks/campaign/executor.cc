#include "benchmarks/campaign/executor.h"

#include <algorithm>
#include <format>
#include <map>
#include <mutex>

#include "base/text.h"
#include "benchmarks/campaign/rename_symbols.h"
#include "service/client/clang.h"

namespace passgym::campaign {
namespace {

using Args = std::vector<std::string>;

constexpr std::string_view kMark = "\x1e passgym-campaign ";
constexpr int kCpuSeconds = 5;  // For one program, of which the reference takes a tenth at most.
constexpr base::Seconds kPatience{10 * kCpuSeconds};
constexpr size_t kMaxRunBytes = size_t{1} << 30;

Args ClangFor(const Target& target, const Args& more) {
  const service::Clang clang = service::Clang::Find();
  Args command = {clang.path(), std::format("--target={}", target.triple)};
  base::Append(command, clang.system_flags());
  base::Append(command, more);
  return command;
}

// Each command runs once, so its files must not change meanwhile.
const base::RunResult& RunOnce(const Args& command) {
  static std::mutex mutex;
  static std::map<Args, base::RunResult> results;
  std::unique_lock lock(mutex);
  if (const auto known = results.find(command); known != results.end()) return known->second;
  lock.unlock();
  base::RunResult result = base::RunProcess(command);
  if (!result.status.ok())
    throw base::ToolchainError(result.Complaint(base::ShellCommand(command)));
  lock.lock();
  return results.try_emplace(command, std::move(result)).first->second;
}

const std::string& PlainObject(const Target& target, Args args, const std::string& source) {
  base::Append(args, {"-O1", "-c", source, "-o", "-"});
  return RunOnce(ClangFor(target, args)).out;
}

const std::string& BatchMain(const Target& target) {
  std::string programs = "-DPROGRAMS(X)=";
  for (size_t i = 0; i <= kMaxBatch; ++i) programs += std::format(" X({})", i);
  return PlainObject(
      target,
      {programs, std::format("-DMARK=\"{}\"", kMark), std::format("-DSECONDS={}", kCpuSeconds)},
      CampaignFile("batch_main.c"));
}

Args LinkFlags(service::Language language) {
  Args flags = {"-fuse-ld=lld", "-Wl,--as-needed,-z,now,--threads=1", "-lm", "-latomic"};
  if (language == service::Language::kCxx) flags.emplace_back("--driver-mode=g++");
  return flags;
}

// The linker's own command, which saves starting clang.
Args LinkCommand(const Target& target, service::Language language, const Args& inputs) {
  const std::string stand_in = "/dev/null";
  Args args = {"-###", stand_in, "-o", "program"};
  base::Append(args, LinkFlags(language));
  Args command = service::Clang::ReadLog(RunOnce(ClangFor(target, args)).err).commands.back();
  command.insert(command.erase(std::ranges::find(command, stand_in)), inputs.begin(), inputs.end());
  return command;
}

Args RunCommand(const Target& target) {
  Args command = target.emulator;
  if (!command.empty()) {
    const std::optional<std::string> emulator = base::FindExecutable(command[0]);
    if (!emulator) throw base::ToolchainError(command[0] + " was not found; install qemu-user");
    command[0] = *emulator;
    const std::filesystem::path libc =
        base::Trim(RunOnce(ClangFor(target, {"-print-file-name=libc.so.6"})).out);
    base::Append(command,
                 {"-L", std::filesystem::weakly_canonical(libc).parent_path().parent_path()});
  }
  command.emplace_back("./program");
  return command;
}

Args SharedLinkCommand(const Target& target, const std::string& object_file) {
  return ClangFor(target, {"-fuse-ld=lld", "-shared", object_file, "-o", "./library.so"});
}

}  // namespace

Args FlagsToLink(const Subject& subject) {
  Args flags = LinkFlags(subject.program.language);
  for (const std::string& symbol : subject.wrapped) flags.push_back("-Wl,--wrap=" + symbol);
  return flags;
}

void RequireTarget(Target target) {
  target.links = false;
  const Outcome outcome = Executor(target, {.program = {.language = service::Language::kCxx}}, {})
                              .RunAlone(BatchMain(target), kPatience);
  if (outcome.Passed()) return;
  throw base::ToolchainError(
      std::format("no program for {} runs here: {}. tests/setup.sh installs the packages",
                  target.name, outcome.end));
}

Executor::Executor(const Target& target, const Subject& subject, const Args& flags)
    : target_(target),
      subject_(subject),
      flags_(flags),
      main_object_(
          subject.main.empty() || target.links ? "" : PlainObject(target, flags, subject.main)) {}

Outcome Executor::RunAlone(const std::string& object, base::Seconds timeout) const {
  if (target_.links) {
    std::filesystem::remove(scratch_ / "program");
    std::filesystem::permissions(scratch_.Write("program", object),
                                 std::filesystem::perms::owner_all);
    return RunProgram(timeout);
  }
  Args inputs = WrapFlags("");
  if (!main_object_.empty()) inputs.push_back(scratch_.Write("main.o", main_object_).filename());
  inputs.push_back(scratch_.Write("program.o", object).filename());
  if (subject_.is_shared) {
    const base::RunResult link =
        base::RunProcess(SharedLinkCommand(target_, inputs.back()), {.directory = scratch_ / ""});
    if (!link.status.ok()) return {.end = "no link: " + base::FirstError(link.err)};
    inputs.back() = "./library.so";
  }
  return LinkAndRun(inputs, timeout);
}

std::vector<Outcome> Executor::Run(std::span<const std::string> objects,
                                   const std::string& reference, const Outcome& expected) const {
  const auto can_share = [&](const std::string& object) {
    return !target_.links && !subject_.is_shared && !HasConstructors(reference) &&
           !HasConstructors(object);
  };
  std::vector<const std::string*> batch = {&reference};
  for (const std::string& object : objects) {
    if (can_share(object)) batch.push_back(&object);
  }
  std::vector<Outcome> together;
  if (batch.size() > 2) together = RunTogether(batch);
  const bool is_sound = !together.empty() && together.front().IsSameAs(expected);
  std::vector<Outcome> outcomes;
  for (size_t next = 1; const std::string& object : objects) {
    outcomes.push_back(is_sound && can_share(object)
                           ? together[next++]
                           : RunAlone(object, base::Seconds(kCpuSeconds * 2)));
  }
  return outcomes;
}

std::string Executor::Command(const std::string& object_file) const {
  if (target_.links)
    return std::format("mv {} program &&\n{}", object_file,
                       base::ShellCommand(RunCommand(target_)));
  Args link = flags_;
  if (!subject_.main.empty()) base::Append(link, {"-O1", subject_.main});
  base::Append(link, {subject_.is_shared ? "./library.so" : object_file, "-o", "program"});
  base::Append(link, FlagsToLink(subject_));
  Args lines = {base::ShellCommand(ClangFor(target_, link)),
                base::ShellCommand(RunCommand(target_))};
  if (subject_.is_shared) {
    lines.insert(lines.begin(), base::ShellCommand(SharedLinkCommand(target_, object_file)));
  }
  return base::Join(lines, " &&\n");
}

std::vector<Outcome> Executor::RunTogether(const std::vector<const std::string*>& objects) const {
  Args inputs = {scratch_.Write("batch.o", BatchMain(target_))};
  for (size_t i = 0; i < objects.size(); ++i) {
    const std::string suffix = std::format(".{}", i);
    std::set<std::string> names = DefinedSymbols(*objects[i]);
    if (!main_object_.empty()) {
      names.merge(DefinedSymbols(main_object_));
      inputs.push_back(scratch_.Write("main.o" + suffix, WithSuffix(main_object_, names, suffix)));
    }
    inputs.push_back(scratch_.Write("program.o" + suffix, WithSuffix(*objects[i], names, suffix)));
    base::Append(inputs, WrapFlags(suffix));
  }
  const Outcome all = LinkAndRun(inputs, kPatience * objects.size());
  std::vector<Outcome> outcomes;
  for (size_t start = 0, mark = 0; (mark = all.out.find(kMark, start)) != std::string::npos;) {
    const int status = std::stoi(all.out.substr(mark + kMark.size(), 16));
    outcomes.push_back(
        {base::ExitStatus::FromWait(status).Describe(), all.out.substr(start, mark - start)});
    start = std::min(all.out.find('\n', mark), all.out.size()) + 1;
  }
  if (outcomes.size() != objects.size()) outcomes.clear();
  return outcomes;
}

Args Executor::WrapFlags(const std::string& suffix) const {
  Args flags = subject_.wrapped;
  for (std::string& flag : flags) flag = "--wrap=" + flag + suffix;
  return flags;
}

Outcome Executor::LinkAndRun(const Args& inputs, base::Seconds timeout) const {
  const std::string folder = scratch_ / "";
  const base::RunResult link = base::RunProcess(
      LinkCommand(target_, subject_.program.language, inputs), {.directory = folder});
  if (!link.status.ok()) return {.end = "no link: " + base::FirstError(link.err)};
  return RunProgram(timeout);
}

Outcome Executor::RunProgram(base::Seconds timeout) const {
  const base::Fd profile = base::MemoryFile();
  base::RunResult run = base::RunProcess(RunCommand(target_), {.timeout = timeout,
                                                               .extra = {profile.get()},
                                                               .directory = scratch_ / "",
                                                               .max_bytes = kMaxRunBytes});
  return {run.timed_out ? "no end" : run.status.Describe(), std::move(run.out),
          base::ReadAll(profile), run.timed_out};
}

}  // namespace passgym::campaign
