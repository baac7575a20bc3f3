// One kernel and its baseline, to compare and time candidates against. Every method runs the code
// in a disposable child, and throws CompilerFailure if it misbehaves there.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "service/api/timing.h"
#include "service/runner/disposable.h"
#include "service/runner/trials.h"

namespace passgym {

class KernelBench {
 public:
  struct Setup {
    KernelCall call;
    std::string baseline;      // An object file.
    std::string sanitized;     // Another, which traps on undefined behaviour. May be empty.
    std::string libraries;     // A shared library with what the objects import. May be empty.
    bool may_overlap = false;  // Whether the kernel is free of `restrict`.
    std::optional<double> tolerance;
    RunLimits limits;
  };

  // Finds the legal trials. Throws ChildFailure if the baseline fails one that the user stated.
  explicit KernelBench(Setup setup);

  void Check(std::string_view object) const;
  Round Time(std::string_view object, Effort effort) const;

  // What an instrumented object writes after one call of each case.
  std::string Profile(std::string_view object) const;

  // How many sizes besides the cases' Check compares at.
  int OtherSizes() const;

 private:
  // Returns the largest magnitude in each of the baseline's results.
  std::vector<double> Compare(std::string_view object, std::span<const Trial> trials,
                              bool is_guess) const;

  Setup setup_;
  std::string caller_;
  std::vector<Trial> trials_;
  std::vector<double> magnitudes_;
};

}  // namespace passgym
