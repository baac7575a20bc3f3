#pragma once

#include <string>

#include "search/job.h"

namespace passgym {

// Notes go to standard error, and the rest to standard output.
void PrintReport(const Report& report, const JobOptions& job, bool as_json);

// Such as "412 bytes" or "3.25 us".
std::string CostText(double cost, const Objective& objective);

}  // namespace passgym
