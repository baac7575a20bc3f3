// Links and runs the builds of one program on one target.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/process.h"
#include "benchmarks/campaign/subjects.h"
#include "benchmarks/campaign/targets.h"

namespace passgym::campaign {

inline constexpr size_t kMaxBatch = 64;

struct Outcome {
  std::string end;  // Such as "exit status 0", a signal's name, or why it does not link.
  std::string out;
  std::string profile;  // What an instrumented program wrote.
  bool timed_out = false;

  bool Passed() const { return end == base::ExitStatus().Describe(); }
  bool IsSameAs(const Outcome& other) const { return end == other.end && out == other.out; }
};

// Throws a ToolchainError unless programs for the target can be linked and run here.
void RequireTarget(Target target);

// What a program needs at its link, as flags for clang.
std::vector<std::string> FlagsToLink(const Subject& subject);

// On a target that links, an object is the linked program.
class Executor {
 public:
  // `flags` are for the subject's `main`.
  Executor(const Target& target, const Subject& subject, const std::vector<std::string>& flags);

  Outcome RunAlone(const std::string& object, base::Seconds timeout) const;

  // Starting lld and QEMU costs more than a compile, so up to kMaxBatch objects share one
  // executable. The reference runs there too, and unless it does as `expected`, each runs alone.
  std::vector<Outcome> Run(std::span<const std::string> objects, const std::string& reference,
                           const Outcome& expected) const;

  // The shell commands that do as RunAlone does with the file.
  std::string Command(const std::string& object_file) const;

 private:
  // Empty if they do not link, or do not all get their turn.
  std::vector<Outcome> RunTogether(const std::vector<const std::string*>& objects) const;

  std::vector<std::string> WrapFlags(const std::string& suffix) const;
  Outcome RunProgram(base::Seconds timeout) const;
  Outcome LinkAndRun(const std::vector<std::string>& inputs, base::Seconds timeout) const;

  const Target& target_;
  Subject subject_;
  std::vector<std::string> flags_;
  std::string main_object_;
  base::TempDir scratch_;
};

}  // namespace passgym::campaign
