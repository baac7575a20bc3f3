#include "driver/compiler_call.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <format>
#include <iostream>
#include <sstream>

#include "base/process.h"
#include "base/text.h"
#include "service/client/service_options.h"

namespace passgym::driver {
namespace {

using Words = std::vector<std::string>;

constexpr base::Seconds kLongestCompile{600};
constexpr int kSignalStatus = 128;  // As a shell has it.

std::vector<char*> Argv(const Words& command) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return argv;
}

[[noreturn]] void RefuseToStart(const Words& command, int error) {
  throw base::ToolchainError(std::format("cannot start {}: {}", command[0], std::strerror(error)));
}

// Clang's driver can take the flags only if they are the same for every source.
bool IsSameForAll(const JobList& list, const std::map<size_t, CompileFlags>& by_job) {
  return std::ssize(by_job) == std::ranges::count_if(list.jobs, &ClangJob::Optimises) &&
         std::ranges::all_of(by_job, [&](const auto& each) {
           return list.jobs[each.first].Optimises() && each.second.IsSameAs(by_job.begin()->second);
         });
}

Words DriverCommand(const Words& command, const CompileFlags& added) {
  Words flags = added.driver_flags;
  flags.emplace_back("-fno-crash-diagnostics");
  for (const std::string& flag : added.job_flags) base::Append(flags, {"-Xclang", flag});
  return WithFlags(command, flags);
}

// The driver's own jobs, each with its flags. Their temporary files go to `scratch`.
std::vector<Words> JobCommands(Words command, const std::map<size_t, CompileFlags>& by_job,
                               const base::TempDir& scratch, std::string& warnings) {
  command.insert(command.begin(), {"/usr/bin/env", "TMPDIR=" + (scratch / "").string()});
  const JobList list = ListJobs(command);
  warnings = list.warnings;
  std::vector<Words> commands;
  commands.reserve(list.jobs.size());
  for (const ClangJob& job : list.jobs) commands.push_back(job.argv);
  for (const auto& [job, added] : by_job) {
    if (!added.driver_flags.empty())
      commands.at(job) = JobWithFlags(command, added.driver_flags, list, job).argv;
    base::Append(commands.at(job), added.job_flags);
    if (!added.program.empty()) commands.at(job).front() = added.program;
  }
  for (Words& words : commands) words[0] = base::FindExecutable(words[0]).value_or(words[0]);
  return commands;
}

std::string WhatWentWrong(const base::RunResult& result) {
  if (result.timed_out) return std::format("clang took over {:g} seconds", kLongestCompile.count());
  if (result.ran_out_of_memory)
    return std::format("clang took over {} MB", service::ServiceOptions().memory_mb);
  const bool has_crashed = result.err.find("Stack dump:") != std::string::npos &&
                           result.err.find("error in backend") == std::string::npos &&
                           result.err.find("LLVM ERROR: ") == std::string::npos;
  if (has_crashed) return "clang crashed on the pipeline";
  return result.err.empty() ? result.status.Describe() : base::FirstError(result.err);
}

}  // namespace

Words CompilerCall::CommandForCapture() const {
  Words command = clang_command_;
  const auto is_flag = [](const std::string& word) { return word.starts_with('-'); };
  const std::string terminal = base::EnvironmentVariable("TERM");
  if (isatty(STDERR_FILENO) != 0 && base::EnvironmentVariable("NO_COLOR").empty() &&
      !terminal.empty() && terminal != "dumb")
    command.insert(std::ranges::find_if(command, is_flag), "-fcolor-diagnostics");
  return command;
}

void CompilerCall::KeepInput() {
  std::ostringstream text;
  text << std::cin.rdbuf();
  input_ = std::move(text).str();
}

std::optional<std::string> CompilerCall::RunWith(const JobList& list,
                                                 const std::map<size_t, CompileFlags>& by_job) const
    try {
  std::string out;
  std::string err;
  std::optional<base::TempDir> scratch;
  const std::vector<Words> commands =
      IsSameForAll(list, by_job)
          ? std::vector<Words>{DriverCommand(CommandForCapture(), by_job.begin()->second)}
          : JobCommands(CommandForCapture(), by_job, scratch.emplace(), err);
  for (const Words& command : commands) {
    const base::RunResult result = base::RunProcess(
        command, {.input = input(),
                  .timeout = kLongestCompile,
                  .max_bytes = static_cast<size_t>(service::ServiceOptions().memory_mb) << 20,
                  .orphan_signal = SIGTERM});  // Clang then removes what it has begun.
    if (!result.status.ok()) return WhatWentWrong(result);
    out += result.out;
    err += result.err;
  }
  std::cerr << err;
  if (!(std::cout << out << std::flush)) return "cannot write to standard output";
  return std::nullopt;
} catch (const base::Error& error) {
  return error.what();
}

int CompilerCall::RunPlain() const {
  if (input_)
    base::CheckSystemCall(dup2(base::MemoryFile(*input_).get(), STDIN_FILENO), "standard input");
  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, command_[0].c_str(), nullptr, nullptr, Argv(command_).data(), environ);
  if (error != 0) RefuseToStart(command_, error);
  int wait_status = 0;
  base::CheckSystemCall(static_cast<int>(TEMP_FAILURE_RETRY(waitpid(pid, &wait_status, 0))),
                        "wait");
  const base::ExitStatus status = base::ExitStatus::FromWait(wait_status);
  return status.signal != 0 ? kSignalStatus + status.signal : status.code;
}

void CompilerCall::BecomePlain() const {
  execv(command_[0].c_str(), Argv(command_).data());
  RefuseToStart(command_, errno);
}

}  // namespace passgym::driver
