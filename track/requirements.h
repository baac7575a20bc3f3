// passgym track check: what a file of requirements demands of the functions under a label.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "track/store.h"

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

struct Verdict {
  size_t checked = 0;  // Pairs of a requirement and a function in a build.
  TextTable violations{{"line", "function", "file", "build", "problem"}};
};

// A requirement is also violated if a pattern for functions matches none, or if the figure that it
// limits is missing: otherwise a renamed function would pass for ever.
Verdict CheckRequirements(const std::vector<Requirement>& requirements, Store& store,
                          const Label& label);

}  // namespace passgym::track
