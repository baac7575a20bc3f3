// Options that several commands take.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include <CLI/CLI.hpp>

#include "search/cluster/cluster.h"
#include "search/tune.h"

namespace passgym::cli {

// The objective, the plugins, the liberties and the limits.
void AddProblemOptions(CLI::App& command, search::JobOptions& job);

// The budget, the time, and the name of the actions.
void AddSearchOptions(CLI::App& command, search::TuneOptions& options, std::string& actions);

void AddSeedOption(CLI::App& command, uint64_t& seed, const std::string& help);

void AddTraceOption(CLI::App& command, std::optional<std::filesystem::path>& file);

CLI::Option* AddRayOption(CLI::App& command, std::optional<search::ClusterOptions>& cluster);

CLI::Option* AddPolicyOption(CLI::App& command, std::optional<std::string>& name,
                             const std::string& help);

}  // namespace passgym::cli
