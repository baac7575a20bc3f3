#include "base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <format>
#include <fstream>
#include <thread>

#include "base/errors.h"
#include "base/text.h"

namespace passgym::base {
namespace {

constexpr int kHeartbeatMilliseconds = 20;
constexpr Seconds kLongestExit{1e-3};

struct Launch {
  std::vector<char*> argv;
  std::vector<int> fds;
  pid_t owner;
  int orphan_signal;
  const char* directory;
  volatile int error = 0;
};

// Runs between vfork and exec, in the parent's memory: system calls only.
[[noreturn]] void Execute(Launch& launch) {
  const int count = static_cast<int>(launch.fds.size());
  for (int& fd : launch.fds) fd = fcntl(fd, F_DUPFD_CLOEXEC, count);
  for (int i = 0; i < count; ++i) dup2(launch.fds[i], i);
  syscall(SYS_close_range, count, ~0U, 0);
  setpgid(0, 0);
  const rlimit no_core_files{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_files);
  prctl(PR_SET_PDEATHSIG, launch.orphan_signal);
  if (getppid() != launch.owner) _exit(1);
  // A background group that writes to the terminal may be stopped, unless it blocks SIGTTOU.
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGTTOU);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  if (*launch.directory == '\0' || chdir(launch.directory) == 0) {
    execv(launch.argv[0], launch.argv.data());
  }
  launch.error = errno;
  _exit(1);
}

// Unlike fork, vfork costs the same however much memory the caller has.
pid_t Start(Launch& launch) {
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  const pid_t pid = vfork();  // NOLINT(bugprone-unsafe-functions): posix_spawn cannot call prctl.
  if (pid == 0) Execute(launch);
  if (pid < 0) launch.error = errno;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return pid;
}

}  // namespace

bool WaitUntilReady(const Fd& fd, short events, Seconds timeout, const Heartbeat& heartbeat) {
  const Clock::time_point start = Clock::now();
  pollfd request{.fd = fd.get(), .events = events};
  while (poll(&request, 1, kHeartbeatMilliseconds) <= 0) {
    if (heartbeat) heartbeat();
    if (Clock::now() - start > timeout) return false;
  }
  return true;
}

ExitStatus ExitStatus::FromWait(int status) {
  return WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)}
                             : ExitStatus{.code = WEXITSTATUS(status)};
}

std::string ExitStatus::Describe() const {
  return signal != 0 ? strsignal(signal) : std::format("exit status {}", code);
}

Child::Child(const std::vector<std::string>& argv, const std::vector<int>& fds, int orphan_signal,
             const std::string& directory) {
  struct sigaction on_child{};
  sigaction(SIGCHLD, nullptr, &on_child);
  if (on_child.sa_handler == SIG_IGN) {
    throw ToolchainError(
        "SIGCHLD is ignored in this process, so no child's exit status can be had");
  }
  Launch launch{.fds = fds,
                .owner = getpid(),
                .orphan_signal = orphan_signal,
                .directory = directory.c_str()};
  for (const std::string& word : argv) launch.argv.push_back(const_cast<char*>(word.c_str()));
  launch.argv.push_back(nullptr);
  pid_ = Start(launch);
  if (launch.error != 0) {
    if (pid_ > 0) Reap(0);
    throw ToolchainError(std::format("cannot start {}: {}", argv[0], std::strerror(launch.error)));
  }
}

void Child::Reap(int options) {
  int status = 0;
  rusage usage{};
  const auto reaped = TEMP_FAILURE_RETRY(wait4(pid_, &status, options, &usage));
  if (reaped == 0) return;
  usage_ = ProcessorUsage::Of(usage);
  if (reaped < 0)
    status = W_EXITCODE(255, 0);  // Someone else took it, so it is not a known success.
  status_ = ExitStatus::FromWait(status);
}

std::optional<ExitStatus> Child::Poll() {
  if (!status_) Reap(WNOHANG);
  return status_;
}

ExitStatus Child::Stop() {
  if (!status_) {
    kill(-pid_, SIGKILL);
    Reap(0);
  }
  return *status_;
}

size_t ResidentBytes(pid_t pid) {
  size_t mapped = 0;
  size_t resident = 0;
  size_t file_backed = 0;
  std::ifstream(std::format("/proc/{}/statm", pid)) >> mapped >> resident >> file_backed;
  return (resident - file_backed) * getpagesize();
}

size_t PeakResidentBytes(pid_t pid) {
  std::ifstream status(std::format("/proc/{}/status", pid));
  for (std::string word; status >> word && word != "VmHWM:";) continue;
  size_t kilobytes = 0;
  status >> kilobytes;
  return kilobytes << 10;
}

std::string RunResult::Complaint(std::string_view tool) const {
  return std::format("{} failed ({}): {}", tool, timed_out ? "timed out" : status.Describe(),
                     Trim(err));
}

RunResult RunProcess(const std::vector<std::string>& argv, const RunOptions& options) {
  const Fd in = MemoryFile(options.input);
  const Fd out = MemoryFile();
  const Fd err = MemoryFile();
  // Nothing is written to this pipe. Its closing tells at once that the child is ending.
  std::array<int, 2> ends{};
  CheckSystemCall(pipe2(ends.data(), O_CLOEXEC), "pipe");
  const Fd ended(ends[0]);
  Fd alive(ends[1]);
  std::vector<int> fds = {in.get(), out.get(), err.get()};
  fds.insert(fds.end(), options.extra.begin(), options.extra.end());
  fds.push_back(alive.get());
  const Clock::time_point start = Clock::now();
  Child child(argv, fds, options.orphan_signal, options.directory);
  alive = {};

  RunResult result;
  WaitUntilReady(ended, POLLIN, options.timeout, [&] {
    if (options.heartbeat) options.heartbeat();
    if (child.ResidentBytes() + SizeOf(out) + SizeOf(err) <= options.max_bytes) return;
    result.ran_out_of_memory = true;
    child.Stop();
  });
  result.elapsed = Clock::now() - start;
  while (!child.Poll() && !result.timed_out) {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    result.timed_out = Clock::now() - start > options.timeout;
  }
  // A program that closed the pipe itself has run on since.
  if (const Seconds all = Clock::now() - start; all - result.elapsed > kLongestExit) {
    result.elapsed = all;
  }
  result.status = child.Stop();
  result.usage = child.usage();
  if (result.timed_out || result.ran_out_of_memory) return result;
  result.out = ReadAll(out);
  result.err = ReadAll(err);
  return result;
}

std::string EnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::optional<std::string> FindExecutable(const std::string& name) {
  const char* path = std::getenv("PATH");
  const bool search = name.find('/') == std::string::npos && path != nullptr;
  for (const std::string& directory : search ? Split(path, ':') : std::vector<std::string>{""}) {
    const std::filesystem::path candidate = std::filesystem::path(directory) / name;
    if (access(candidate.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(candidate)) {
      return std::filesystem::absolute(candidate);
    }
  }
  return std::nullopt;
}

}  // namespace passgym::base
