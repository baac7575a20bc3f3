// Each function gives its command of `passgym bench` its options and its work.
#pragma once

#include <string>
#include <vector>

#include <CLI/CLI.hpp>

namespace passgym::benchmarks {

// `flags` are the words after `--`, which go to clang.
void AddBenchSpeedCommand(CLI::App& bench, const std::vector<std::string>& flags);
void AddBenchSearchCommand(CLI::App& bench, const std::vector<std::string>& flags);
void AddBenchSuggestCommand(CLI::App& bench, const std::vector<std::string>& flags);
void AddBenchScaleCommand(CLI::App& bench);
void AddBenchMemoryCommand(CLI::App& bench);
void AddBenchWorkersCommand(CLI::App& bench, const std::vector<std::string>& flags);

}  // namespace passgym::benchmarks
