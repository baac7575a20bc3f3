// What a run of an instrumented program tells, and the steps that make use of it.
//
// The program writes a legend, a zero byte, and then 64-bit numbers. The legend has a line for each
// function: "ID COUNTERS NAME POSITION...". Its numbers are that many edge counters, its calls, and
// for the argument at each position the most common value and that value's lead over all others.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "service/api/kernel_call.h"

namespace passgym::service {

inline constexpr int kProfileFd = 3;
inline constexpr std::string_view kProfileMark = "\npassgym-profile ";

// A pipeline cannot choose it, so that none can have a program add to a file of the user's.
inline constexpr std::string_view kProfileName = "passgym.profile";

// For one module of a whole program, whose descriptors are not ours to choose. At exit it appends a
// line with the mark, its label and a length, and then that much of a run, to kProfileName in
// `directory`. If there is no such file, as on another machine, it goes to standard error.
std::string InstrumentStep(size_t label, std::string_view directory);

// The runs among `text`, by label.
std::map<size_t, std::vector<std::string>> RunsIn(std::string_view text);

// The sum of all counters.
double ActivityOf(std::span<const std::string> runs);

// Whether a function's name can stand among a pass's parameters.
constexpr bool IsPlainName(std::string_view name) {
  return !name.empty() && name.find_first_of("(),;<>|= \t\n\1") == std::string_view::npos;
}

// Each takes what the runs wrote, and returns a pass list that may be empty.

// Branch weights from all runs together.
std::string ProfileStep(std::span<const std::string> runs);

// Versions of the busiest functions, for the values that most of their calls had in one run.
std::string SpecializeStep(std::span<const std::string> runs);

// Versions of a kernel for its cases, which takes no run.
std::string SpecializeStep(const KernelCall& call);

}  // namespace passgym::service
