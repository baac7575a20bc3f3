// Steps of passgym's own that need no program to be spelled out.
#pragma once

#include <string>
#include <string_view>

#include "plan/goal.h"

namespace passgym::plan {

// See service/passes/link_time.h.
inline constexpr std::string_view kLinkPass = "passgym-link";
inline constexpr std::string_view kGuardedLinkPass = "passgym-guarded-link";

// For LLVM's fast-math flags with commas between them. Empty for none. Throws InputError.
std::string FastMathStep(const std::string& flags);

// The pass that leaves IR as clang's front end would have.
std::string PrepareStep(Goal goal);

// What passgym-protect is told of the reference, whose `level` is such as "-O2".
std::string ProtectParameters(std::string_view level, bool keeps_floats);

}  // namespace passgym::plan
