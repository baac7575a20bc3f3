// Results as files: written in four formats, and read from CSV, JSON or the store.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "search/comparing/results.h"

namespace passgym::search {

std::string ResultsJson(const Results& results);

// Throws InputError if WriteResults would plainly fail, or would replace the store.
void CheckResultsPath(const std::filesystem::path& path, const std::filesystem::path& store);

// As .html, .svg, .csv or .json, and atomically.
void WriteResults(const std::filesystem::path& path, const Results& results);

struct ResultFile {
  std::vector<Results> groups;                     // One for each of the settings in it.
  std::optional<std::vector<Standing>> standings;  // Only JSON has them.
  size_t set_aside = 0;                            // Only a store has such runs.
};

// Tells the format by the content. Throws InputError.
ResultFile ReadResults(const std::filesystem::path& path);

}  // namespace passgym::search
