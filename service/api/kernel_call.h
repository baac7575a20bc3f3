// How to call a kernel: its entry point, its arguments and the sizes to call it at.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace passgym {

enum class ScalarType { kI8, kU8, kI16, kU16, kI32, kU32, kI64, kU64, kF32, kF64 };

// A buffer's extent: a constant, or the name of an integer argument.
struct Extent {
  int64_t constant = 0;
  std::string argument;
};

struct Argument {
  std::string name;
  ScalarType type = ScalarType::kI64;
  std::vector<Extent> shape;  // Empty for a scalar, whose value each case gives.
  bool output = false;        // Only these buffers are written.
  // Buffers, outputs too, start with arbitrary values in [low, high].
  double low = -1;
  double high = 1;
  bool null = false;  // A pointer that is passed as null. It has no shape, and no value in a case.
};

// The value of every scalar argument, by name.
using Case = std::map<std::string, double>;

struct KernelCall {
  std::string entry;
  std::vector<Argument> arguments;
  std::optional<ScalarType> returns;
  std::vector<Case> cases;
  // Other legal sizes to compare results at. Empty means that any nearby size is legal.
  std::vector<Case> check_cases;
};

}  // namespace passgym
