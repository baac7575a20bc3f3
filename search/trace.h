// Each candidate of a search as a line of JSON, for offline learning. docs/research.md has the
// keys.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "search/evaluator.h"

namespace passgym {

// Prices the pipeline if the search did not, which leaves the search as it was.
std::string TraceLine(const Evaluator& evaluator, std::string_view strategy, uint64_t seed,
                      const Pipeline& pipeline, std::optional<double> cost);

// Throws InputError unless it ends in .jsonl and can be written.
void CheckTracePath(const std::filesystem::path& path);

}  // namespace passgym
