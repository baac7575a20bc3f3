// What the benchmarks of speed share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/process.h"

namespace passgym::benchmarks {

// The programs of these files and datasets or, if there are none, one kernel of each family.
std::vector<std::string> ProgramsOrKernels(const std::vector<std::string>& names);

double SecondsSince(base::Clock::time_point start);

// What a command prints. Throws Error if it fails.
std::string Output(const std::vector<std::string>& argv, std::string_view input);

}  // namespace passgym::benchmarks
