// Where the plan that a report's command replays is kept.
#pragma once

#include <filesystem>
#include <optional>

#include "plan/plan_json.h"

namespace passgym::search {

// "my.o.plan.json" for "my.o".
std::filesystem::path PlanFileBeside(const std::filesystem::path& output);

// For a result that is not written: a file in the cache, which holds the latest few thousand.
// Nothing if that cannot be written.
std::optional<std::filesystem::path> CachePlan(const plan::Replay& replay);

// A plan, or a whole report that has one. Throws InputError, which names the file.
plan::Plan ReadPlan(const std::filesystem::path& path);

}  // namespace passgym::search
