// One call to the compiler, which can be tried with changes and then made again as it came.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/compile_flags.h"

namespace passgym::driver {

class CompilerCall {
 public:
  explicit CompilerCall(std::vector<std::string> command)
      : command_(std::move(command)), clang_command_(command_) {}

  // For a call to another compiler: the same for clang, which is what gets the flags.
  void set_clang_command(std::vector<std::string> command) { clang_command_ = std::move(command); }
  const std::vector<std::string>& clang_command() const { return clang_command_; }

  // Reads all of standard input, so that each run can have it.
  void KeepInput();

  // With more flags for some of the jobs in `list`. Prints nothing unless it succeeds, and returns
  // what went wrong otherwise.
  std::optional<std::string> RunWith(const JobList& list,
                                     const std::map<size_t, CompileFlags>& by_job) const;

  // Returns the exit status.
  int RunPlain() const;
  [[noreturn]] void BecomePlain() const;

  const std::vector<std::string>& command() const { return command_; }
  std::string_view input() const { return input_ ? std::string_view(*input_) : ""; }

 private:
  // Clang looks for a terminal, and ours is not its.
  std::vector<std::string> CommandForCapture() const;

  std::vector<std::string> command_;
  std::vector<std::string> clang_command_;
  std::optional<std::string> input_;
};

}  // namespace passgym::driver
