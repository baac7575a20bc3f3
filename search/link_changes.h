// How a tuned link differs from the stock one.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "env/problem.h"
#include "report/table.h"

namespace passgym::search {

struct FunctionChange {
  std::string name;
  // All 0 where there is no such function, as after inlining.
  service::LinkedFunction before;
  service::LinkedFunction after;
};

// Those whose bytes or frame differ, the largest change of bytes first. It takes two links.
// None for WebAssembly.
// `pipeline` has its guards spelled out.
std::vector<FunctionChange> ChangedFunctions(env::Problem& problem, const plan::Pipeline& pipeline);

inline constexpr size_t kRowsOnTerminal = 5;

// For people: the functions that changed most, and the frames that grew most. None is empty.
std::vector<report::TextTable> TablesOf(std::vector<FunctionChange> changes, size_t most_rows);

nlohmann::ordered_json ToJson(const std::vector<FunctionChange>& changes);

}  // namespace passgym::search
