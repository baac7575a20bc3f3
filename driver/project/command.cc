#include "driver/project/command.h"

#include <poll.h>
#include <sys/socket.h>

#include <format>
#include <sstream>
#include <thread>

#include "base/text.h"
#include "service/client/installation.h"

namespace passgym {

std::string CommandResult::FailureText(std::string_view what) const {
  if (timed_out) return std::format("{} does not end in time", what);
  return std::string(
      Trim(std::format("{} fails ({})\n{}\n{}", what, status.Describe(), Trim(out), Trim(err))));
}

Shell Shell::With(const std::vector<std::string>& more_environment) const {
  Shell shell = *this;
  Append(shell.environment, more_environment);
  return shell;
}

CommandResult Shell::Run(const std::string& command, Seconds timeout) const {
  std::vector<std::string> argv = {"/usr/bin/env"};
  Append(argv, environment);
  Append(argv, {InstalledFile("bin/passgym-shell"), std::format("{}", timeout.count()),
                std::to_string(tail_bytes), command});
  auto [ours, theirs] = SocketPair();
  const Fd out = MemoryFile();
  const Fd err = MemoryFile();
  const Fd facts = MemoryFile();
  Child supervisor(argv, {theirs.get(), out.get(), err.get(), facts.get(), held_fd},
                   /*orphan_signal=*/0, directory);
  theirs = {};
  const auto wait = [&] {
    while (!supervisor.Poll()) std::this_thread::sleep_for(std::chrono::microseconds(200));
  };
  try {
    WaitUntilReady(ours, POLLIN, Seconds::max(), heartbeat);
  } catch (...) {
    shutdown(ours.get(), SHUT_WR);
    wait();
    throw;
  }
  wait();

  CommandResult result;
  result.out = ReadAll(out);
  result.err = ReadAll(err);
  int status = 0;
  double seconds = 0;
  if (!(std::istringstream(ReadAll(facts)) >> status >> seconds >> result.usage.processor_seconds >>
        result.usage.preemptions >> result.out_digest))
    throw Error(std::format("cannot run '{}': {}", command, Trim(result.err)));
  result.status = ExitStatus::FromWait(status);
  result.elapsed = Seconds(seconds);
  result.timed_out = !result.status.ok() && result.elapsed >= timeout;
  return result;
}

}  // namespace passgym
