// How to call a kernel: its entry point, its arguments and the sizes to call it at.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "service/api/formula.h"

namespace passgym::service {

// All the buffers of one call together.
inline constexpr int64_t kMaxCallBytes = int64_t{256} << 20;

// The numbers are stored.
enum class ScalarType { kI8, kU8, kI16, kU16, kI32, kU32, kI64, kU64, kF32, kF64 };

struct ScalarTraits {
  std::string_view name;
  ScalarType type;
  int bytes;
  bool is_float;
  bool is_signed;
};

inline constexpr auto kScalarTypes = std::to_array<ScalarTraits>({
    {"i8", ScalarType::kI8, 1, false, true},
    {"u8", ScalarType::kU8, 1, false, false},
    {"i16", ScalarType::kI16, 2, false, true},
    {"u16", ScalarType::kU16, 2, false, false},
    {"i32", ScalarType::kI32, 4, false, true},
    {"u32", ScalarType::kU32, 4, false, false},
    {"i64", ScalarType::kI64, 8, false, true},
    {"u64", ScalarType::kU64, 8, false, false},
    {"f32", ScalarType::kF32, 4, true, true},
    {"f64", ScalarType::kF64, 8, true, true},
});

constexpr const ScalarTraits& TraitsOf(ScalarType type) {
  return kScalarTypes.at(static_cast<size_t>(type));
}

struct Argument {
  std::string name;
  ScalarType type = ScalarType::kI64;
  std::vector<Formula> shape;  // Empty for a scalar, whose value each case gives.
  bool output = false;         // Only these buffers are written.
  // Buffers, outputs too, start with arbitrary values in [low, high],
  Formula low = -1;
  Formula high = 1;
  std::optional<std::string> content;  // or else with the first of these bytes.
  bool null = false;  // A pointer that is passed as null. It has no shape, and no value in a case.

  bool IsBuffer() const { return !shape.empty(); }
  bool IsScalar() const { return shape.empty() && !null; }
  bool IsInteger() const { return IsScalar() && !TraitsOf(type).is_float; }

  // Of a buffer, in a case that KernelCall::Objection accepts.
  int64_t Bytes(const Case& values) const;
};

struct KernelCall {
  std::string entry;
  std::vector<Argument> arguments;
  std::optional<ScalarType> returns;
  std::vector<Case> cases;
  // Other legal sizes to compare results at. If there are none, nearby sizes are tried.
  std::vector<Case> check_cases;

  // Why no call can be set up with `values`, which has every scalar. Empty if one can.
  std::string Objection(const Case& values) const;

  // Such as "n=61 m=8", in the order of the arguments.
  std::string Describe(const Case& values) const;
};

}  // namespace passgym::service
