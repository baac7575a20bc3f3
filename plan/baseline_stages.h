// The steps that differ from program to program: clang's own pipeline, the stages that are cut out
// of it, and those that come from the user's liberties or from a run.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace passgym::plan {

inline constexpr std::string_view kBaselineAction = "baseline";
inline constexpr std::string_view kFastMathAction = "fast-math";
inline constexpr std::string_view kProfileAction = "profile";
inline constexpr std::string_view kSpecializeAction = "specialize";
// The baseline as clang prints it, which at -O3 loses the inliner's threshold. It is no action.
inline constexpr std::string_view kPrintedBaseline = "printed-baseline";

// Gives the passes that each of those five names stands for on one program, or nothing.
using Definitions = std::function<std::string(std::string_view name)>;

// Module passes, with passes in place of those names and of the stages'. Empty if none is left.
std::string Expand(std::string_view passes, const Definitions& definitions);

// The slot that follows the baseline, or one of the three stages that it is made of. Null for any
// other step.
const char* SlotAfter(std::string_view step);

// With those three stages in place of the baseline.
std::vector<std::string> InStages(const std::vector<std::string>& opening);

}  // namespace passgym::plan
