#pragma once

#include <string_view>

namespace passgym {

// What a program is compiled for, which decides its baseline. The numbers are stored.
enum class Goal { kSize, kSpeed };

constexpr std::string_view BaselineLevel(Goal goal) { return goal == Goal::kSize ? "-Oz" : "-O3"; }

}  // namespace passgym
