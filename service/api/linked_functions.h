// What a linked file's symbols tell of its functions.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace passgym::service {

struct LinkedFunction {
  int64_t bytes = 0;
  int64_t frame = 0;  // Bytes of stack, less any of a size that is known only at run time.
};

// By name in the source. Functions of one name count as one, with the largest of their frames.
using LinkedFunctions = std::map<std::string, LinkedFunction>;

// A linker that has this LLVM option records the frames of the functions that it compiles.
inline constexpr const char* kRecordFrames = "-stack-size-section";

}  // namespace passgym::service
