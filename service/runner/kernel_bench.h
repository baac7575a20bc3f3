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
#include "service/runner/loaded_code.h"
#include "service/runner/trials.h"

namespace passgym::service {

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
  // Specialisation relies on the shapes, so they are held to the byte.
  void CheckShapes() const;
  void CheckAssumptions() const;

  std::vector<KernelTrial> Guesses() const;

  // Runs the baseline twice on the trials, for the members below them.
  void Survey();

  void Compare(std::string_view object, std::span<const KernelTrial> trials, base::Seconds patience,
               std::span<const Variable> variables) const;

  Setup setup_;
  std::string caller_;
  std::vector<KernelTrial> trials_;
  base::Seconds slowest_{};
  std::vector<double> magnitudes_;   // The largest of each result, in the stated trials.
  std::vector<Variable> variables_;  // Those that repeat, which one with an address in it does not.
};

}  // namespace passgym::service
