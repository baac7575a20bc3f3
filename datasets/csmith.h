// Random C programs from an installed Csmith. Each prints a checksum of its global variables.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "service/api/program.h"

namespace passgym::datasets {

inline constexpr std::string_view kCsmithDataset = "csmith-v0";

class Csmith {
 public:
  // The one on PATH. Empty if it or its headers are missing.
  static std::optional<Csmith> Find();

  // Throws a ToolchainError that says what to install.
  static Csmith Require();

  // Csmith ignores any higher bits of a seed. `flags` come after those that the program needs.
  service::Program Generate(uint32_t seed, const std::vector<std::string>& flags) const;

 private:
  Csmith(std::string executable, std::string headers);

  std::string executable_;
  std::string headers_;
};

}  // namespace passgym::datasets
