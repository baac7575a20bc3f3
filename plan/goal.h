#pragma once

#include <string_view>

namespace passgym::plan {

// What a program is compiled for, which decides its baseline. The numbers are stored.
enum class Goal { kSize, kSpeed };

constexpr std::string_view BaselineLevel(Goal goal) { return goal == Goal::kSize ? "-Oz" : "-O3"; }

// The level of the build that a result is held to, given the user's own -O flag, which may be
// empty. See docs/contract.md.
constexpr std::string_view ReferenceLevel(std::string_view flag, Goal goal) {
  if (flag == "-O" || flag == "-O1") return "-O1";
  if (flag == "-O4" || flag == "-Ofast") return "-O3";
  for (const std::string_view level : {"-O2", "-O3", "-Os", "-Oz"}) {
    if (flag == level) return level;
  }
  return BaselineLevel(goal);
}

}  // namespace passgym::plan
