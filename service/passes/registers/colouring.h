// Improves a valid colouring of an interference graph, for the bytes that it saves. This is
// simulated annealing (Kirkpatrick et al., 1983) whose moves swap two colours along a Kempe chain,
// so every colouring on the way is valid. It knows nothing of LLVM.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace passgym::service {

using Colours = uint32_t;  // One bit for each register, by its number in an instruction.
inline constexpr int kColours = 32;
inline constexpr Colours kAnyColour = ~Colours{0};

struct ColouredValue {
  int colour = 0;
  Colours allowed = 0;
  std::vector<int> neighbours;  // The values that may not share its colour.
};

// A shorter encoding of an instruction, and the registers that it needs.
struct ShortForm {
  struct Operand {
    int value = 0;
    Colours colours = kAnyColour;
  };

  int saving = 0;
  std::vector<Operand> operands;
  bool is_tied = false;  // The first two operands need the same colour.
};

// The cost of saving and restoring registers, which is paid if any of them is used.
struct CalleeSavedCost {
  Colours colours = 0;
  int bytes = 0;
};

struct Colouring {
  std::vector<ColouredValue> values;
  std::vector<std::vector<ShortForm>> instructions;  // Each takes the best form that fits.
  std::vector<CalleeSavedCost> callee_saved_costs;
  // Where no byte depends on it, a colour of a lower rank is preferred. Equal code then tends to
  // get equal registers, and so can be merged or outlined.
  std::array<int, kColours> ranks{};
};

// A colour for each value. Together they cost no more than the given ones, and they depend on
// nothing but the argument.
std::vector<int> ImproveColouring(const Colouring& colouring);

}  // namespace passgym::service
