#include "driver/project/device_runner.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <thread>

#include "base/text.h"
#include "driver/project/prefix_programs.h"

namespace passgym::driver {
namespace {

constexpr std::string_view kRunnerMark = "{runner}";
constexpr const char* kScriptName = "passgym-runner";
constexpr int kProbeStatus = 42;
constexpr int kSshFailure = 255;
constexpr int kRunnerTries = 3;
constexpr base::Seconds kProbeTimeout{30};
constexpr base::Seconds kLongestCommand{1e7};
constexpr base::Seconds kTimeToAnswer{3};  // After the device has ended a command.

// Runs on the device, with the seconds to allow and then the command's words. It ends the command
// and all that this started when the time is up, or when the connection is lost.
constexpr const char* kOnDevice =
    "n=$1; shift; exec 3<&0; $(command -v setsid) \"$@\" <&3 3<&- & p=$!; "
    "link=/proc/$PPID; [ -d $link ] || link=/; "
    "(while [ $n -gt 0 ] && [ -d $link ]; do sleep 1; n=$((n - 1)); done; kill -9 -$p; kill -9 $p) "
    "</dev/null >/dev/null 2>&1 3<&- & "
    "wait $p; status=$?; { kill -9 $!; kill -9 -$p; } 2>/dev/null; "
    "exit $((status == 255 ? 254 : status))";

// One word alone is a command line, as ssh has it.
constexpr const char* kQuoteWords = R"sh([ $# != 1 ] || set -- sh -c "$1"
for word; do line="$line '$(printf '%s\n' "$word" | sed "s/'/'\\\\''/g")'"; done)sh";

}  // namespace

DeviceRunner::DeviceRunner(std::string prefix, const Shell& shell) : prefix_(std::move(prefix)) {
  // An emulator fails every time, and so may a connection for a while.
  CommandResult result;
  for (int tries = 0; tries < kRunnerTries; ++tries) {
    for (const Kind kind : {Kind::kParsesAgain, Kind::kKeepsWords}) {
      result = Probe(kind, shell);
      if (result.out.find(std::format("passgym-{}", kProbeStatus)) == std::string::npos) continue;
      if (result.status.ok())
        throw base::InputError(
            "--runner does not pass a command's exit status on, so no check could fail");
      if (result.status.code != kProbeStatus) continue;
      // Under an emulator, the shell's process runs the emulator's own executable.
      const std::string_view executable = base::Trim(base::Split(result.out, '\n').front());
      const bool is_shell =
          !executable.starts_with('/') || executable.ends_with("sh") || executable.ends_with("box");
      if (kind == Kind::kParsesAgain || is_shell) kind_ = kind;
      return;
    }
    if (result.timed_out) break;
  }
  if (result.status.code == kSshFailure && !prefix_.starts_with("qemu") &&
      result.err.find("ELF") == std::string::npos)
    throw base::InputError(result.FailureText("the runner"));
}

CommandResult DeviceRunner::Probe(Kind kind, const Shell& shell) const {
  const std::string line =
      std::format("readlink /proc/$$/exe; echo passgym-$(({0})); exit {0}", kProbeStatus);
  const std::string words = kind == Kind::kParsesAgain ? base::ShellCommand({line})
                                                       : base::ShellCommand({"sh", "-c", line});
  return shell.Run(prefix_ + " " + words, kProbeTimeout);
}

void DeviceRunner::Install(const std::filesystem::path& directory) const {
  const std::string start = base::ShellCommand({"sh", "-c", kOnDevice, "sh"});
  std::string script = "#!/bin/sh\n";
  if (kind_ == Kind::kParsesAgain) {
    script += std::format("line={}\" $PASSGYM_SECONDS\"\n{}\n{} \"$line\"\n",
                          base::ShellCommand({"exec " + start}), kQuoteWords, prefix_);
  } else {
    script += std::format("{} {} \"$@\"\n", prefix_,
                          kind_ == Kind::kKeepsWords ? start + " $PASSGYM_SECONDS" : "");
  }
  base::WriteFileAtomically(directory / kScriptName, script);
  std::filesystem::permissions(directory / kScriptName, std::filesystem::perms::owner_all);
}

std::string DeviceRunner::Wrap(const std::string& command) const {
  if (command.find(kRunnerMark) == command.npos) {
    return kind_ == Kind::kEmulator ? WithPrefixOnPrograms(prefix_, command)
                                    : base::ShellCommand({kScriptName, "sh", "-c", command});
  }
  // It is one word, so it can stand in an assignment.
  std::string text = command;
  for (size_t at = 0; (at = text.find(kRunnerMark, at)) != text.npos;)
    text.replace(at, kRunnerMark.size(), kScriptName);
  return text;
}

CommandResult DeviceRunner::Run(const Shell& shell, const std::string& command,
                                base::Seconds timeout) const {
  if (kind_ == Kind::kEmulator) {
    CommandResult result = shell.Run(Wrap(command), timeout);
    if (!result.status.ok() && command.find(kRunnerMark) == command.npos)
      result.err += std::format(
          "\nIt was run as: {}\nWrite {{runner}} to put the runner elsewhere.", Wrap(command));
    return result;
  }
  timeout = std::min(timeout, kLongestCommand);
  const Shell timed =
      shell.With({std::format("PASSGYM_SECONDS={:.0f}", std::ceil(timeout.count()))});
  for (int tries = 1;; ++tries) {
    CommandResult result = timed.Run(Wrap(command), timeout + kTimeToAnswer);
    if (result.status.ok()) return result;
    result.timed_out = result.elapsed >= timeout;
    if (result.status.code != kSshFailure && Probe(kind_, shell).status.code == kProbeStatus)
      return result;
    if (tries == kRunnerTries) throw base::InputError(result.FailureText("the runner"));
    std::this_thread::sleep_for(std::chrono::seconds(tries));
  }
}

}  // namespace passgym::driver
