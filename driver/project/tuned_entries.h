// What a [[tuned]] entry holds. How entries are merged, and what they remember, is kept apart.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "driver/project/config_file.h"
#include "driver/project/members.h"

namespace passgym::driver {

// One for each member that is a file of the user's. With `for_all`, there is one for every file,
// and none for a member whose setting is that.
std::vector<TunedEntry> EntriesFor(std::span<const Member> members,
                                   std::span<const Setting> settings, plan::Goal goal,
                                   const std::filesystem::path& root,
                                   const std::optional<Setting>& for_all = {});

// What the configuration has for the member now, if it is a plan or flags for this goal.
std::optional<Setting> StoredSetting(const Config& config, const Member& member, plan::Goal goal);

// Whether a person has settled how the member is compiled, so that no search may.
bool IsSettledByHand(const Config& config, const Member& member);

}  // namespace passgym::driver
