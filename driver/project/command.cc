#include "driver/project/command.h"

#include <poll.h>
#include <sys/socket.h>

#include <format>
#include <sstream>
#include <thread>

#include "base/text.h"
#include "service/client/installation.h"

namespace passgym::driver {

std::string CommandResult::FailureText(std::string_view what) const {
  if (timed_out) return std::format("{} does not end in time", what);
  return std::string(base::Trim(std::format("{} fails ({})\n{}\n{}", what, status.Describe(),
                                            base::Trim(out), base::Trim(err))));
}

Shell Shell::With(const std::vector<std::string>& more_environment) const {
  Shell shell = *this;
  base::Append(shell.environment, more_environment);
  return shell;
}

CommandResult Shell::Run(const std::string& command, base::Seconds timeout) const {
  std::vector<std::string> argv = {"/usr/bin/env"};
  base::Append(argv, environment);
  base::Append(argv, {service::InstalledFile("bin/passgym-shell"),
                      std::format("{}", timeout.count()), std::to_string(tail_bytes), command});
  auto [ours, theirs] = base::SocketPair();
  const base::Fd out = base::MemoryFile();
  const base::Fd err = base::MemoryFile();
  const base::Fd facts = base::MemoryFile();
  base::Child supervisor(argv, {theirs.get(), out.get(), err.get(), facts.get(), held_fd},
                         /*orphan_signal=*/0, directory);
  theirs = {};
  const auto wait = [&] {
    while (!supervisor.Poll()) std::this_thread::sleep_for(std::chrono::microseconds(200));
  };
  try {
    base::WaitUntilReady(ours, POLLIN, base::Seconds::max(), heartbeat);
  } catch (...) {
    shutdown(ours.get(), SHUT_WR);
    wait();
    throw;
  }
  wait();

  CommandResult result;
  result.out = base::ReadAll(out);
  result.err = base::ReadAll(err);
  int status = 0;
  double seconds = 0;
  if (!(std::istringstream(base::ReadAll(facts)) >> status >> seconds >>
        result.usage.processor_seconds >> result.usage.preemptions >> result.out_digest))
    throw base::Error(std::format("cannot run '{}': {}", command, base::Trim(result.err)));
  result.status = base::ExitStatus::FromWait(status);
  result.elapsed = base::Seconds(seconds);
  result.timed_out = !result.status.ok() && result.elapsed >= timeout;
  return result;
}

}  // namespace passgym::driver
