// Runs one pipeline that the user gives.
#pragma once

#include <string>

#include "search/job.h"

namespace passgym {

// Runs exactly `passes` on the unoptimised IR, for better or worse. White space separates steps.
// Throws CompilerFailure, which names the shortest failing pipeline if the program misbehaves.
Report Apply(const JobOptions& options, const std::string& passes);

}  // namespace passgym
