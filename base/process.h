// Child processes that never outlive their owner.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/usage.h"

namespace passgym::base {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Called about every 20 ms during a wait. It may throw to give the wait up.
using Heartbeat = std::function<void()>;

// Waits for the poll `events`. Returns false if `timeout` runs out first.
bool WaitUntilReady(const Fd& fd, short events, Seconds timeout, const Heartbeat& heartbeat);

struct ExitStatus {
  int code = 0;
  int signal = 0;

  static ExitStatus FromWait(int status);

  bool ok() const { return code == 0 && signal == 0; }
  std::string Describe() const;
};

// Less what is backed by files, such as code.
size_t ResidentBytes(pid_t pid);

// The most that was ever resident, files included.
size_t PeakResidentBytes(pid_t pid);

// Runs in a process group of its own, so Ctrl-C reaches only its owner.
class Child {
 public:
  // The child's descriptor i is `fds[i]`. It gets `orphan_signal` when the calling thread ends.
  // Throws ToolchainError if the program cannot be started.
  Child(const std::vector<std::string>& argv, const std::vector<int>& fds,
        int orphan_signal = SIGKILL, const std::string& directory = "");
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { Stop(); }

  // Empty while the child runs.
  std::optional<ExitStatus> Poll();

  // Kills the child's group unless the child has ended, and says how it ended.
  ExitStatus Stop();

  size_t ResidentBytes() const { return base::ResidentBytes(pid_); }
  pid_t pid() const { return pid_; }
  const ProcessorUsage& usage() const { return usage_; }  // Once it has ended.

 private:
  void Reap(int options);

  pid_t pid_ = -1;
  std::optional<ExitStatus> status_;
  ProcessorUsage usage_;
};

struct RunOptions {
  std::string_view input;
  Seconds timeout{600};
  Heartbeat heartbeat;
  std::vector<int> extra;  // Become the child's descriptors from 3 on.
  std::string directory;   // To run in, if not the caller's.
  // Of resident memory and output together. Past it, the child is killed.
  size_t max_bytes = std::numeric_limits<size_t>::max();
  int orphan_signal = SIGKILL;
};

struct RunResult {
  ExitStatus status;
  bool timed_out = false;
  bool ran_out_of_memory = false;
  Seconds elapsed{};
  ProcessorUsage usage;
  std::string out;
  std::string err;

  // A message for a run of `tool` that did not succeed.
  std::string Complaint(std::string_view tool) const;
};

RunResult RunProcess(const std::vector<std::string>& argv, const RunOptions& options = {});

// Of the environment. Empty if it is not set.
std::string EnvironmentVariable(const char* name);

// `name` itself if it has a slash, or else its first match on PATH. Empty if not executable.
std::optional<std::string> FindExecutable(const std::string& name);

}  // namespace passgym::base
