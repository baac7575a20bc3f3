// The readers that we wrote, as targets for fuzzing. Whatever the bytes, each returns or throws
// InputError.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/namespaces.h"

namespace passgym::test {

struct FuzzedReader {
  std::string_view name;
  void (*read)(const std::string& bytes);  // And uses what it has read, as the product would.
  std::vector<std::string> (*seeds)();     // Inputs that it accepts.
};

std::span<const FuzzedReader> FuzzedReaders();

}  // namespace passgym::test
