// Reads the file of passgym track check. docs/tracking.md has the format.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/track/metrics.h"

namespace passgym::track {

struct Requirement {
  int line = 0;
  // Patterns.
  std::vector<std::string> functions;
  std::vector<std::string> files;
  std::vector<std::string> compilers;
  std::vector<std::string> variants;
  std::vector<std::string> targets;
  std::vector<std::string> uses;
  std::vector<std::string> never_uses;
  Figures most;
};

// Throws InputError, which names the line.
std::vector<Requirement> ReadRequirements(const std::filesystem::path& path);

}  // namespace passgym::track
