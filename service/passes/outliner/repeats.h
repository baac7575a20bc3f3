// Chooses which repeated runs of instructions become functions. It knows nothing of LLVM.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace passgym::service {

// An instruction, or a few that have to stay together. One that can be neither called nor jumped to
// separates runs.
struct OutlinerStep {
  enum class Role { kPlain, kCall, kReturn };  // A tail call is a return. Only a last is not plain.

  unsigned id = 0;  // The same for steps that do the same.
  int bytes = 0;
  Role role = Role::kPlain;
  bool may_be_called = false;
  bool may_be_jumped_to = false;
  int unwind_bytes = 0;  // Of the entry that a function with this step needs.
};

struct OutlinerCosts {
  int site = 0;  // The call or jump that takes a run's place.
  int return_instruction = 0;
};

struct Repeat {
  size_t length = 0;
  std::vector<size_t> ends;  // The last step of each run, in rising order.
};

// Greedily, by the bytes that each saves. No two runs overlap.
std::vector<Repeat> ChooseRepeats(std::span<const OutlinerStep> steps, OutlinerCosts costs);

}  // namespace passgym::service
