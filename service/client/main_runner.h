// A program with a `main` is linked by clang and run as a process. Its time is the wall time.
#pragma once

#include <array>

#include "service/client/runner.h"

namespace passgym::service {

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
    std::array<base::Fd, kPlacements> executables;
  };

  // An invocation, and what the baseline does on it.
  struct Reference {
    const Invocation& invocation;
    base::RunResult result;
  };

  const base::Fd& Executable(Linked& linked, int placement) const;
  const base::Fd& Candidate(const std::string& object, int placement);
  base::RunResult Run(const base::Fd& executable, const Invocation& invocation,
                      base::Seconds timeout, const base::Fd& profile = base::MemoryFile()) const;

  // Throws CompilerFailure unless it does as the baseline did.
  base::RunResult RunAndCompare(const base::Fd& executable, const Reference& reference) const;
  double SecondsOf(const base::Fd& executable, const Reference& reference) const;

  Setup setup_;
  const MainCall& call_;
  Linked baseline_;
  Linked candidate_;                   // The latest.
  std::vector<Reference> references_;  // The cases, and then the check cases.
};

}  // namespace passgym::service
