// What the sections of an object file or a linked file take when they are loaded.
#pragma once

#include <cstdint>
#include <optional>

namespace passgym::service {

struct BytesByKind {
  // Text plus data, as llvm-size prints them. Firmware keeps this much in flash.
  int64_t Size() const { return code + constants + data + unwind; }
  // Less the stack and the heap.
  int64_t Ram() const { return data + zeroed; }

  int64_t code = 0;
  int64_t constants = 0;  // With the tables of the dynamic loader.
  int64_t data = 0;
  int64_t unwind = 0;
  int64_t zeroed = 0;
  std::optional<int64_t> gzipped;  // The whole file, if it is a linked WebAssembly module.
};

}  // namespace passgym::service
