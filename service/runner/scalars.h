// Numbers of a ScalarType, as bytes.
#pragma once

#include <cstdint>

#include "service/api/kernel_call.h"

namespace passgym::service {

// Calls `work` with a zero of the C++ type.
template <typename Work>
auto WithType(ScalarType type, const Work& work) {
  using enum ScalarType;
  switch (type) {  // NOLINTBEGIN(bugprone-branch-clone)
    case kI8:
      return work(int8_t{});
    case kU8:
      return work(uint8_t{});
    case kI16:
      return work(int16_t{});
    case kU16:
      return work(uint16_t{});
    case kI32:
      return work(int32_t{});
    case kU32:
      return work(uint32_t{});
    case kI64:
      return work(int64_t{});
    case kU64:
      return work(uint64_t{});
    case kF32:
      return work(float{});
    case kF64:
      break;
  }  // NOLINTEND(bugprone-branch-clone)
  return work(double{});
}

}  // namespace passgym::service
