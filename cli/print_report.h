#pragma once

#include "search/job.h"

namespace passgym::cli {

// Notes go to standard error, and the rest to standard output.
void PrintReport(const search::Report& report, const search::JobOptions& job, bool as_json);

}  // namespace passgym::cli
