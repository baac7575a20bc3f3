// A program with a `main` is linked by clang and run as a process. Its time is the wall time.
#pragma once

#include <array>

#include "service/client/runner.h"

namespace passgym {

class MainRunner final : public Runner {
 public:
  explicit MainRunner(Setup setup);

  void Check(const std::string& object) override;
  Round Time(const std::string& object, Effort effort) override;
  std::vector<std::string> Profile(const std::string& object) override;
  std::vector<std::string> CaseNames() const override;
  std::string Coverage() const override;

 private:
  // An object file, and the executables of it that have been linked, by placement.
  struct Linked {
    std::string object;
    std::array<Fd, kPlacements> executables;
  };

  // An invocation, and what the baseline does on it.
  struct Reference {
    const Invocation& invocation;
    RunResult result;
  };

  const Fd& Executable(Linked& linked, int placement) const;
  const Fd& Candidate(const std::string& object, int placement);
  RunResult Run(const Fd& executable, const Invocation& invocation, Seconds timeout,
                const Fd& profile = MemoryFile()) const;

  // Throws CompilerFailure unless it does as the baseline did.
  RunResult RunAndCompare(const Fd& executable, const Reference& reference) const;
  double SecondsOf(const Fd& executable, const Reference& reference) const;

  Setup setup_;
  const MainCall& call_;
  Linked baseline_;
  Linked candidate_;                   // The latest.
  std::vector<Reference> references_;  // The cases, and then the check cases.
};

}  // namespace passgym
