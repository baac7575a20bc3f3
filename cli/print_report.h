#pragma once

#include "search/job.h"

namespace passgym {

// Notes go to standard error, and the rest to standard output.
void PrintReport(const Report& report, const JobOptions& job, bool as_json);

}  // namespace passgym
