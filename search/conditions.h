// What a result depends on, besides its program and the search that was asked for. Stores reuse a
// result only under equal conditions, and a cluster's node gets the same options.
#pragma once

#include <nlohmann/json.hpp>

#include "search/tune.h"

namespace passgym::search {

// The objective, the liberties and the limits, and back.
nlohmann::json PackOptions(const JobOptions& options);
JobOptions UnpackOptions(const nlohmann::json& packed);

// Those that can change a result, with the versions of passgym and clang, the plugins' contents,
// the search's hyperparameters and, for speed, the processor.
nlohmann::json ConditionsOf(const JobOptions& options);

// Those of its job, and what steers the search itself.
nlohmann::json ConditionsOfSearch(const TuneOptions& options);

}  // namespace passgym::search
