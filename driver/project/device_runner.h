// --runner: what has the check and the benchmark run on another machine, or under an emulator.
#pragma once

#include <filesystem>
#include <string>

#include "driver/project/command.h"

namespace passgym::driver {

class DeviceRunner {
 public:
  // Finds out what kind of runner `prefix` is. Throws InputError if it cannot reach its device.
  DeviceRunner(std::string prefix, const Shell& shell);

  // Whether it starts a shell elsewhere, as ssh does.
  bool is_remote_shell() const { return kind_ == Kind::kParsesAgain; }

  // Writes the script that commands are given in the runner's place. `directory` must be on PATH.
  void Install(const std::filesystem::path& directory) const;

  // A failure of the runner's own is tried again, and then throws InputError.
  CommandResult Run(const Shell& shell, const std::string& command, base::Seconds timeout) const;

 private:
  enum class Kind {
    kParsesAgain,  // It joins its words for a shell: ssh, adb shell.
    kKeepsWords,   // It starts any program, and what that starts is there too: docker exec.
    kEmulator,     // It takes one program at a time: qemu-aarch64, valgrind.
  };

  CommandResult Probe(Kind kind, const Shell& shell) const;
  std::string Wrap(const std::string& command) const;

  std::string prefix_;
  Kind kind_ = Kind::kEmulator;
};

}  // namespace passgym::driver
