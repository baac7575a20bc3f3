// Finds out what a result depends on: the options, the tools, the machine and the program.
#pragma once

#include <string>

#include "benchmarks/strategies/results.h"
#include "search/tune.h"

namespace passgym {

// Checks the options. Throws InputError or ToolchainError.
Settings SettingsOf(const TuneOptions& options, int jobs);

// The reverse, for a replay. The program is left empty.
JobOptions JobOptionsOf(const Settings& settings);

// Changes with the compiled source, headers included, and with the way it is run.
std::string SourceDigest(const Unit& unit);

std::string CpuName();

}  // namespace passgym
