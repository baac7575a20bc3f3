// Each function adds a command to the parser, to run when it is chosen.
#pragma once

#include <string>
#include <vector>

#include <CLI/CLI.hpp>

namespace passgym::cli {

// `flags` are the words after `--`, which go to clang.
void AddTuneCommand(CLI::App& app, const std::vector<std::string>& flags);
void AddSuggestCommand(CLI::App& app, const std::vector<std::string>& flags);
void AddApplyCommand(CLI::App& app, const std::vector<std::string>& flags);
void AddStrategiesCommand(CLI::App& bench, const std::vector<std::string>& flags);
void AddValidateCommand(CLI::App& bench, const std::vector<std::string>& flags);
void AddLeaderboardCommand(CLI::App& bench, const std::vector<std::string>& flags);
void AddProjectCommand(CLI::App& app, const std::vector<std::string>& flags);
void AddDatasetCommand(CLI::App& app);
void AddFlagsCommand(CLI::App& app);
void AddDoctorCommand(CLI::App& app);

}  // namespace passgym::cli
